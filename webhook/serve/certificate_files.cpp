#include "webhook/serve/certificate_files.hpp"

#include "io/system/error.hpp"
#include "io/system/log.hpp"
#include "io/system/system.hpp"

namespace preflight::serve {

std::jthread followCertificateFiles(const std::string& certificateFile, const std::string& keyFile,
                                    const UseCertificate& use) {
  const auto load = [=] { return certs::KeyPair{readSmallFile(certificateFile), readSmallFile(keyFile)}; };
  const auto verify = [=](const certs::KeyPair& pair) {
    if (!certs::isMatchingPair(pair))
      throw UserError(
          fmt::format("{} and {} are not a PEM certificate and its unencrypted key", certificateFile, keyFile));
  };
  certs::KeyPair first = load();
  verify(first);
  use(first);

  // Polled, because a mounted Secret changes through a swap of links that file events make hard to follow.
  return std::jthread([load, verify, use, current = std::move(first)](const std::stop_token& stop) mutable {
    std::string complaint;
    while (sleepFor(std::chrono::seconds(2), stop)) {
      try {
        certs::KeyPair pair = load();
        if (pair == current) {
          complaint.clear();
          continue;
        }
        verify(pair);
        if (certs::expiryOf(pair.certificate) <= currentTime()) throw UserError("the new certificate has expired");
        if (certs::startOf(pair.certificate) > currentTime()) throw UserError("the new certificate is not yet valid");
        use(pair);
        current = std::move(pair);
        complaint.clear();
        logInfo("certificate reloaded");
      } catch (const std::exception& error) {
        if (std::exchange(complaint, error.what()) != error.what())
          logWarning("certificate not reloaded", {{"error", error.what()}});
      }
    }
  });
}

}  // namespace preflight::serve
