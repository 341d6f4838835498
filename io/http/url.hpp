#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace preflight::http {

struct Url {
  std::string scheme;
  // An IPv6 address is without its brackets.
  std::string host;
  // Empty for the scheme's default.
  std::string port;
  // Path and query, encoded.
  std::string target;
  // "user:password", decoded.
  std::string credentials;

  static std::optional<Url> parse(std::string_view text);
  // Follows a Location or Link reference from here.
  std::optional<Url> resolve(std::string_view reference) const;

  // As in a Host header.
  std::string authority() const;
  std::string portOrDefault() const;
  bool isLoopback() const;
  // Appends to the query, encoding the value.
  Url& with(std::string_view parameter, std::string_view value);
};

// Leaves only letters, digits and "-._~" as they are.
std::string percentEncoded(std::string_view text);

// The proxy that HTTPS_PROXY or HTTP_PROXY names for a URL, unless NO_PROXY exempts it. Loopback is always exempt.
std::optional<Url> proxyFromEnvironment(const Url& url);
// Whether a NO_PROXY list of names, domains, addresses and CIDR ranges covers a URL.
bool isExemptFromProxy(const Url& url, std::string_view noProxy);

}  // namespace preflight::http
