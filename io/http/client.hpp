#pragma once

#include <functional>
#include <map>
#include <memory>
#include <stdexcept>

#include "io/http/url.hpp"
#include "io/system/system.hpp"

namespace preflight::http {

// All PEM.
struct ClientTls {
  // Trusted in place of the system's authorities, or beside them.
  std::string authorities;
  bool alsoSystemAuthorities = false;
  std::string certificate;
  std::string key;
  // The name to verify, if not the URL's host.
  std::string serverName;
  bool insecure = false;
  bool operator==(const ClientTls&) const = default;
};

using Headers = std::vector<std::pair<std::string, std::string>>;

struct Call {
  std::string method = "GET";
  Url url;
  Headers headers;
  std::string body;
  std::optional<Url> proxy;
  Clock::time_point deadline;
  // The longest wait for the next byte.
  Clock::duration longestSilence = std::chrono::hours(1);
  std::stop_token stop;
  // Takes the body of a 200 piece by piece, with no limit, starting with an empty piece. Returning false ends the call.
  std::function<bool(std::string_view)> onBody;
};

struct Reply {
  unsigned status = 0;
  // Names are in lower case; repeated headers are joined with commas.
  std::map<std::string, std::string> headers;
  std::string body;

  std::string header(const std::string& name) const { return headers.contains(name) ? headers.at(name) : ""; }
};

// The call got no whole reply.
class TransportError : public std::runtime_error {
 public:
  enum class Cause { Other, TimedOut, NotTls };
  explicit TransportError(const std::string& what, Cause cause = Cause::Other)
      : std::runtime_error(what), cause_(cause) {}
  Cause cause() const { return cause_; }

 private:
  Cause cause_;
};

// Blocking HTTP/1.1, one connection for each call. Safe to share between threads.
class Client {
 public:
  // Throws UserError if a certificate or key does not load.
  explicit Client(ClientTls tls);
  Reply send(const Call& call) const;
  const ClientTls& tls() const { return tls_; }

 private:
  struct Context;
  ClientTls tls_;
  std::shared_ptr<Context> context_;
};

}  // namespace preflight::http
