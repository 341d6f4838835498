#pragma once

#include <functional>
#include <thread>

#include "certs/certificate.hpp"

namespace preflight::serve {

// Puts a pair into use, or throws.
using UseCertificate = std::function<void(const certs::KeyPair&)>;

// Loads --tls-cert and --tls-key, throwing UserError if they are unusable, and reloads them when they change
// for as long as the thread lives.
std::jthread followCertificateFiles(const std::string& certificateFile, const std::string& keyFile,
                                    const UseCertificate& use);

}  // namespace preflight::serve
