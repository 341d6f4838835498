#include "sources/kube/api.hpp"

#include "io/system/error.hpp"

namespace preflight::kube {
namespace {

std::string describeFailure(const http::Reply& reply) {
  const Json status = manifest::parseJsonOrNull(reply.body);
  return fmt::format("the API server answers {}: {}", reply.status,
                     clip(status.is_null() ? trim(reply.body) : View(status)["message"].str(), 400));
}

std::chrono::seconds retryAfterOf(const http::Reply& reply) {
  const auto seconds = reply.header("retry-after");
  return std::chrono::seconds(isDigits(seconds) && seconds.size() <= 2 ? std::stoi(seconds) : 0);
}

// How long to wait before asking again; nothing if asking again would not help.
std::optional<std::chrono::seconds> pauseAfter(const http::Reply& reply) {
  if (reply.status != 429 && reply.status < 500) return std::nullopt;
  if (const auto seconds = reply.header("retry-after"); isDigits(seconds))
    return seconds.size() <= 2 ? std::optional(retryAfterOf(reply)) : std::nullopt;
  // A gateway's 429 may name no time.
  return reply.status == 429 ? std::optional(std::chrono::seconds(1)) : std::nullopt;
}

}  // namespace

ApiError::ApiError(const http::Reply& reply)
    : std::runtime_error(describeFailure(reply)), status_(reply.status), retryAfter_(retryAfterOf(reply)) {}

std::string collectionPath(rules::Kind kind, std::string_view ns) {
  const auto& info = rules::infoOf(kind);
  return fmt::format("/{}/{}{}{}/{}", contains(info.apiVersion, "/") ? "apis" : "api", info.apiVersion,
                     ns.empty() ? "" : "/namespaces/", ns, info.resource);
}

manifest::Shape bulkOf(std::string_view object) {
  manifest::Shape shape;
  for (const auto* bulk :
       {"metadata managedFields", "metadata annotations kubectl.kubernetes.io/last-applied-configuration",
        "status images", "status volumesAttached", "status volumesInUse"}) {
    shape.drop(fmt::format("{} {}", object, bulk));
  }
  return shape;
}

http::Call Api::prepare(std::string_view path, const std::stop_token& stop) const {
  http::Call call{
      .url = access_.server, .proxy = access_.proxy, .deadline = Clock::now() + std::chrono::seconds(30), .stop = stop};
  // Rancher and other gateways put the API under a prefix.
  if (call.url.target.ends_with('/')) call.url.target.pop_back();
  call.url.target += path;
  return call;
}

// The file wins while it has a token. Else the last one serves, which at first is the kubeconfig's own.
std::string Api::currentToken() {
  try {
    if (access_.tokenFile.empty()) return lastToken_;
    const std::string token(trim(readSmallFile(access_.tokenFile)));
    if (token.empty()) throw UserError(fmt::format("{}: holds no token", access_.tokenFile));
    lastToken_ = token;
  } catch (const UserError&) {
    if (lastToken_.empty()) throw;
  }
  return lastToken_;
}

std::shared_ptr<const http::Client> Api::authorise(http::Call& call, bool afterRefusal) {
  http::ClientTls tls = access_.tls;
  if (!access_.authoritiesFile.empty()) tls.authorities = readSmallFile(access_.authoritiesFile);
  if (!access_.certificateFile.empty()) tls.certificate = readSmallFile(access_.certificateFile);
  if (!access_.keyFile.empty()) tls.key = readSmallFile(access_.keyFile);

  const std::lock_guard lock(mutex_);
  std::string token = currentToken();
  if (!access_.exec.is_null()) {
    if (!credential_ || afterRefusal || (credential_->expiry && *credential_->expiry <= currentTime())) {
      // A login may wait for a person, which is no fault of the server's.
      const auto started = Clock::now();
      credential_ = runExecPlugin(access_);
      call.deadline += Clock::now() - started;
    }
    token = credential_->token;
    if (!credential_->certificate.empty())
      std::tie(tls.certificate, tls.key) = std::tie(credential_->certificate, credential_->key);
  }
  call.headers = access_.impersonation;
  // As with kubectl, a login never travels unencrypted.
  if (call.url.scheme == "https" && (!token.empty() || !access_.basicLogin.empty()))
    call.headers.emplace_back("Authorization",
                              token.empty() ? "Basic " + encodeBase64(access_.basicLogin) : "Bearer " + token);
  if (!client_ || client_->tls() != tls) client_ = std::make_shared<const http::Client>(std::move(tls));
  return client_;
}

http::Reply Api::send(http::Call call) {
  const http::Headers own = call.headers;
  const auto attempt = [&](bool afterRefusal) {
    const auto client = authorise(call, afterRefusal);
    call.headers.insert(call.headers.end(), own.begin(), own.end());
    call.headers.emplace_back("Accept", "application/json, */*");
    return client->send(call);
  };
  constexpr int mostRetries = 10;
  for (int retries = 0;; ++retries) {
    http::Reply reply = attempt(false);
    if (reply.status == 401 && !access_.exec.is_null()) reply = attempt(true);
    const auto pause = pauseAfter(reply);
    if (!pause || retries == mostRetries || Clock::now() + *pause >= call.deadline || !sleepFor(*pause, call.stop))
      return reply;
  }
}

http::Reply Api::write(std::string_view method, std::string_view path, std::string_view contentType, const Json& body,
                       const std::stop_token& stop) {
  http::Call call = prepare(path, stop);
  call.method = method;
  call.headers = {{"Content-Type", std::string(contentType)}};
  call.body = dump(body);
  return send(std::move(call));
}

Json Api::get(const http::Call& call) {
  const http::Reply reply = send(call);
  if (reply.status == 404) return nullptr;
  if (reply.status != 200) throw ApiError(reply);
  return manifest::parseJson(reply.body);
}

std::string Api::list(const http::Call& call, const std::function<void(Json&)>& onObject) {
  static const manifest::Shape shape = bulkOf("items");
  for (std::string token;;) {
    manifest::JsonReader reader({.shape = &shape, .onItem = [&](manifest::Tree item, View) { onObject(item.value); }});
    http::Call page = call;
    page.url.with("limit", "500");
    if (!token.empty()) page.url.with("continue", token);
    page.longestSilence = std::chrono::seconds(30);
    page.deadline = Clock::now() + std::chrono::minutes(2);
    page.onBody = [&](std::string_view piece) {
      reader.feed(piece);
      return true;
    };
    if (const http::Reply reply = send(std::move(page)); reply.status != 200) throw ApiError(reply);
    const Json list = reader.finish().value;
    token = View(list).at("metadata.continue").str();
    if (token.empty()) return std::string(View(list).at("metadata.resourceVersion").str());
  }
}

}  // namespace preflight::kube
