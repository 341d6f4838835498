#include "io/http/url.hpp"

#include <arpa/inet.h>

#include <boost/url/encode.hpp>
#include <boost/url/parse.hpp>
#include <boost/url/rfc/unreserved_chars.hpp>
#include <boost/url/url.hpp>
#include <charconv>

#include "io/system/error.hpp"
#include "io/system/system.hpp"

namespace preflight::http {
namespace {

// Four or sixteen bytes; none for a name.
std::vector<unsigned char> addressBytes(const std::string& host) {
  const bool v6 = contains(host, ":");
  std::vector<unsigned char> bytes(v6 ? 16 : 4);
  if (inet_pton(v6 ? AF_INET6 : AF_INET, host.c_str(), bytes.data()) != 1) bytes.clear();
  return bytes;
}

bool isInRange(const std::string& host, std::string_view cidr) {
  const auto slash = cidr.find('/');
  const auto address = addressBytes(host);
  const auto network = addressBytes(std::string(cidr.substr(0, slash)));
  std::size_t bits = 0;
  if (address.empty() || address.size() != network.size() ||
      std::from_chars(cidr.data() + slash + 1, cidr.data() + cidr.size(), bits).ec != std::errc() ||
      bits > address.size() * 8) {
    return false;
  }
  for (std::size_t bit = 0; bit < bits; ++bit) {
    if ((static_cast<unsigned>(address[bit / 8] ^ network[bit / 8]) & (0x80U >> (bit % 8))) != 0) return false;
  }
  return true;
}

std::string eitherVariable(const char* upper, const char* lower) {
  const auto value = environmentVariable(upper);
  return value.empty() ? environmentVariable(lower) : value;
}

}  // namespace

std::optional<Url> Url::parse(std::string_view text) {
  const auto parsed = boost::urls::parse_uri(text);
  if (!parsed || parsed->encoded_host().empty()) return std::nullopt;
  Url url{.scheme = lowercase(std::string(parsed->scheme())),
          .host = lowercase(parsed->host_address()),
          .port = std::string(parsed->port()),
          .target = std::string(parsed->encoded_path()),
          .credentials = parsed->userinfo()};
  if (url.target.empty()) url.target = "/";
  if (parsed->has_query()) url.target.append("?").append(std::string(parsed->encoded_query()));
  return url;
}

std::optional<Url> Url::resolve(std::string_view reference) const {
  const auto text = fmt::format("{}://{}{}", scheme, authority(), target);
  const auto base = boost::urls::parse_uri(text);
  const auto relative = boost::urls::parse_uri_reference(reference);
  boost::urls::url resolved;
  if (!base || !relative || !boost::urls::resolve(*base, *relative, resolved)) return std::nullopt;
  return parse(std::string(resolved.buffer()));
}

std::string Url::authority() const {
  return fmt::format("{}{}{}", contains(host, ":") ? fmt::format("[{}]", host) : host, port.empty() ? "" : ":", port);
}

std::string Url::portOrDefault() const {
  if (!port.empty()) return port;
  return scheme == "https" ? "443" : (scheme == "socks5" ? "1080" : "80");
}

bool Url::isLoopback() const {
  return host == "localhost" || isInRange(host, "127.0.0.0/8") || isInRange(host, "::1/128");
}

Url& Url::with(std::string_view parameter, std::string_view value) {
  target += fmt::format("{}{}={}", contains(target, "?") ? '&' : '?', parameter, percentEncoded(value));
  return *this;
}

std::string percentEncoded(std::string_view text) {
  return boost::urls::encode(text, boost::urls::unreserved_chars);
}

bool isExemptFromProxy(const Url& url, std::string_view noProxy) {
  const std::string list = lowercase(noProxy);
  return std::ranges::any_of(split(list, ','), [&](std::string_view entry) {
    if (entry == "*" || entry == url.host) return true;
    if (contains(entry, "/")) return isInRange(url.host, entry);
    if (const auto colon = entry.rfind(':'); colon != std::string_view::npos) {
      if (entry.substr(colon + 1) != url.portOrDefault()) return false;
      entry = entry.substr(0, colon);
    }
    if (entry.starts_with("*.")) entry.remove_prefix(1);
    return entry == url.host ||
           url.host.ends_with(entry.starts_with('.') ? std::string(entry) : fmt::format(".{}", entry));
  });
}

std::optional<Url> proxyFromEnvironment(const Url& url) {
  const auto proxy =
      url.scheme == "https" ? eitherVariable("HTTPS_PROXY", "https_proxy") : eitherVariable("HTTP_PROXY", "http_proxy");
  if (proxy.empty() || url.isLoopback() || isExemptFromProxy(url, eitherVariable("NO_PROXY", "no_proxy")))
    return std::nullopt;
  auto parsed = Url::parse(contains(proxy, "://") ? proxy : "http://" + proxy);
  if (!parsed) throw UserError("HTTPS_PROXY or HTTP_PROXY is not a URL");
  return parsed;
}

}  // namespace preflight::http
