#pragma once

#include "io/http/client.hpp"
#include "rules/base/image.hpp"
#include "rules/base/view.hpp"

namespace preflight::registry {

struct Options {
  // "HOST[:PORT]", or "http://HOST[:PORT]" for one without TLS.
  Strings hosts;
  std::string dockerConfig;
  std::string authoritiesFile;
};

// Speaks the OCI distribution API, and only ever to the listed hosts. Safe to share between threads.
class Client {
 public:
  // Throws UserError for a bad host or file.
  explicit Client(const Options& options);

  bool mayAsk(const ImageReference& image) const;
  // Never throws: whatever goes wrong is an unknown answer.
  ImageAnswer lookUp(const ImageReference& image, Clock::time_point deadline) const;
  // Every tag of a repository at the first listed host. Throws std::runtime_error unless the listing is whole.
  Strings listTags(std::string_view repository) const;

 private:
  // One conversation with a registry, which remembers how it logged in.
  struct Visit {
    http::Url url;
    std::string repository;
    Clock::time_point deadline;
    std::string authorization;
  };

  const http::Url* listed(std::string_view authority) const;
  http::Reply fetch(Visit& visit) const;
  http::Reply follow(http::Url url, std::string authorization, Clock::time_point deadline) const;
  std::string logIn(const Visit& visit, std::string_view challenge) const;
  std::string basicLogin(const http::Url& registry) const;

  std::vector<http::Url> hosts_;
  std::string dockerConfig_;
  http::Client http_;
};

}  // namespace preflight::registry
