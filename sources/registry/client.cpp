#include "sources/registry/client.hpp"

#include <set>

#include "io/system/error.hpp"
#include "sources/manifest/json_reader.hpp"

namespace preflight::registry {
namespace {

constexpr std::string_view kManifestTypes =
    "application/vnd.oci.image.index.v1+json, application/vnd.docker.distribution.manifest.list.v2+json, "
    "application/vnd.oci.image.manifest.v1+json, application/vnd.docker.distribution.manifest.v2+json, "
    "application/json";

// Docker Hub has several names for one API.
std::string canonicalHost(std::string_view authority) {
  if (authority.ends_with(":443")) authority.remove_suffix(4);
  const auto lower = lowercase(authority);
  return isOneOf(lower, {"docker.io", "index.docker.io"}) ? "registry-1.docker.io" : lower;
}

// From `Bearer realm="https://...",service="..."`.
std::string challengeParameter(std::string_view challenge, std::string_view name) {
  const auto start = lowercase(challenge).find(fmt::format("{}=", name));
  if (start == std::string::npos) return {};
  auto value = challenge.substr(start + name.size() + 1);
  const bool quoted = value.starts_with('"');
  value.remove_prefix(quoted ? 1 : 0);
  return std::string(value.substr(0, value.find(quoted ? '"' : ',')));
}

// From `</v2/...?last=x>; rel="next"`.
std::string nextLink(std::string_view header) {
  for (const auto link : split(header, '<')) {
    const auto close = link.find('>');
    if (close != std::string_view::npos && contains(link.substr(close), "next"))
      return std::string(link.substr(0, close));
  }
  return {};
}

Strings architecturesOf(View index) {
  std::set<std::string> found;
  for (const View entry : index["manifests"].items()) {
    const auto architecture = entry.at("platform.architecture").str();
    // An entry without a platform may run anywhere. "unknown" marks an attestation.
    if (architecture.empty()) return {};
    if (architecture != "unknown" && found.size() < 16) found.insert(clip(architecture, 32));
  }
  return {found.begin(), found.end()};
}

}  // namespace

Client::Client(const Options& options)
    : dockerConfig_(options.dockerConfig),
      http_({.authorities = options.authoritiesFile.empty() ? "" : readSmallFile(options.authoritiesFile),
             .alsoSystemAuthorities = true}) {
  for (const auto& host : options.hosts) {
    const auto url = http::Url::parse(contains(host, "://") ? host : "https://" + canonicalHost(host));
    if (!url || url->target != "/" || !url->credentials.empty() || !isOneOf(url->scheme, {"http", "https"})) {
      throw UserError(
          fmt::format("--registry takes a host, such as nvcr.io or mirror.example.com:5000, not \"{}\"", clip(host)));
    }
    hosts_.push_back(*url);
  }
  if (!dockerConfig_.empty() && !manifest::parseJsonOrNull(readSmallFile(dockerConfig_)).is_object()) {
    throw UserError(fmt::format("{}: is not a Docker config file, which is JSON with \"auths\"", dockerConfig_));
  }
}

const http::Url* Client::listed(std::string_view authority) const {
  const auto found = std::ranges::find_if(
      hosts_, [&](const auto& host) { return canonicalHost(host.authority()) == canonicalHost(authority); });
  return found != hosts_.end() ? &*found : nullptr;
}

bool Client::mayAsk(const ImageReference& image) const {
  return image.valid() && listed(image.host) != nullptr;
}

// Read anew each time, because a mounted Secret changes in place.
std::string Client::basicLogin(const http::Url& registry) const {
  if (dockerConfig_.empty()) return {};
  const Json config = manifest::parseJsonOrNull(readSmallFile(dockerConfig_));
  for (const auto& [name, entry] : View(config)["auths"].entries()) {
    const auto url = http::Url::parse(contains(name, "://") ? name : "https://" + name);
    if (!url || canonicalHost(url->authority()) != canonicalHost(registry.authority())) continue;
    const View login = entry;
    if (!login["auth"].str().empty()) return "Basic " + login["auth"].text();
    if (login["username"].present())
      return "Basic " + encodeBase64(fmt::format("{}:{}", login["username"].str(), login["password"].str()));
  }
  return {};
}

// Every request goes through here, so this is what keeps realms, redirects and links to the listed hosts.
http::Reply Client::follow(http::Url url, std::string authorization, Clock::time_point deadline) const {
  for (int hop = 0; hop < 5; ++hop) {
    const http::Url* host = listed(url.authority());
    if (host == nullptr)
      throw std::runtime_error(fmt::format("it refers to {}, which --registry does not list", clip(url.authority())));
    if (url.scheme != "https" && (url.scheme != "http" || (host->scheme != "http" && !url.isLoopback()))) {
      throw std::runtime_error(fmt::format("it refers to {} without TLS", url.authority()));
    }
    http::Call call{.url = url,
                    .headers = {{"Accept", std::string(kManifestTypes)}},
                    .proxy = http::proxyFromEnvironment(url),
                    .deadline = deadline};
    if (!authorization.empty()) call.headers.emplace_back("Authorization", authorization);
    http::Reply reply = http_.send(call);
    const auto next = reply.status / 100 == 3 ? url.resolve(reply.header("location")) : std::nullopt;
    if (!next) return reply;
    if (next->authority() != url.authority()) authorization.clear();
    url = *next;
  }
  throw std::runtime_error("it redirects too often");
}

std::string Client::logIn(const Visit& visit, std::string_view challenge) const {
  if (!lowercase(challenge).starts_with("bearer")) return basicLogin(visit.url);
  auto realm = http::Url::parse(challengeParameter(challenge, "realm"));
  if (!realm) throw std::runtime_error("its challenge names no realm");
  if (const auto service = challengeParameter(challenge, "service"); !service.empty()) realm->with("service", service);
  realm->with("scope", fmt::format("repository:{}:pull", visit.repository));
  const http::Reply reply = follow(*realm, basicLogin(visit.url), visit.deadline);
  const Json grant = manifest::parseJsonOrNull(reply.body);
  const auto token = View(grant)[View(grant)["token"].present() ? "token" : "access_token"].text();
  if (reply.status != 200 || token.empty())
    throw std::runtime_error(fmt::format("its token service answers {} and gives no token", reply.status));
  return "Bearer " + token;
}

http::Reply Client::fetch(Visit& visit) const {
  http::Reply reply;
  try {
    reply = follow(visit.url, visit.authorization, visit.deadline);
  } catch (const http::TransportError& error) {
    // As with Docker, a registry on loopback may do without TLS.
    if (error.cause() != http::TransportError::Cause::NotTls || !visit.url.isLoopback() || visit.url.scheme == "http")
      throw;
    visit.url.scheme = "http";
    return fetch(visit);
  }
  if (reply.status != 401) return reply;
  // nvcr.io sends an expired token to a realm that serves nobody anonymous, so start again without it.
  if (!std::exchange(visit.authorization, {}).empty()) return fetch(visit);
  visit.authorization = logIn(visit, reply.header("www-authenticate"));
  return visit.authorization.empty() ? reply : follow(visit.url, visit.authorization, visit.deadline);
}

ImageAnswer Client::lookUp(const ImageReference& image, Clock::time_point deadline) const {
  using State = ImageAnswer::State;
  if (!mayAsk(image)) return {.reason = "it may not be asked"};
  try {
    Visit visit{*listed(image.host), image.path, deadline};
    visit.url.target = fmt::format("/v2/{}/manifests/{}", image.path,
                                   image.digest.empty() ? (image.tag.empty() ? "latest" : image.tag) : image.digest);
    const http::Reply reply = fetch(visit);
    const Json body = manifest::parseJsonOrNull(reply.body);
    if (reply.status == 200 && body.is_object()) return {State::Present, architecturesOf(body)};
    // Any web server answers 404, so it counts only from something that shows itself to be a registry.
    const bool fromRegistry = !visit.authorization.empty() || View(body)["errors"].isArray() ||
                              !reply.header("docker-distribution-api-version").empty();
    if (reply.status == 404 && fromRegistry) return {State::Missing};
    return {.reason = fmt::format("HTTP {} without a manifest", reply.status)};
  } catch (const std::exception& error) {
    return {.reason = clip(error.what())};
  }
}

Strings Client::listTags(std::string_view repository) const {
  constexpr std::size_t mostPages = 10000;
  Visit visit{hosts_.front(), std::string(repository)};
  visit.url.target = fmt::format("/v2/{}/tags/list?n=1000", repository);
  Strings tags;
  for (std::set<std::string> seen; seen.insert(visit.url.target).second && seen.size() < mostPages;) {
    visit.deadline = Clock::now() + std::chrono::seconds(30);
    const http::Reply reply = fetch(visit);
    const Json page = manifest::parseJsonOrNull(reply.body);
    if (reply.status != 200 || !View(page)["tags"].isArray()) {
      throw std::runtime_error(fmt::format("page {} is HTTP {} without a list of tags", seen.size(), reply.status));
    }
    for (const View tag : View(page)["tags"].items()) tags.push_back(tag.text());
    const auto link = nextLink(reply.header("link"));
    if (link.empty()) return tags;
    const auto next = visit.url.resolve(link);
    if (!next) throw std::runtime_error("its link to the next page is no URL");
    if (next->authority() != visit.url.authority()) visit.authorization.clear();
    visit.url = *next;
  }
  throw std::runtime_error("its pages never end");
}

}  // namespace preflight::registry
