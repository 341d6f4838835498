#include "webhook/serve/authority_store.hpp"

#include <random>

#include "io/system/log.hpp"

namespace preflight::serve {
namespace {

template <typename Authorities>
auto secretKeysOf(Authorities& authorities) {
  return std::array{std::pair{"ca.crt", &authorities.current.certificate},
                    std::pair{"ca.key", &authorities.current.key}, std::pair{"next.crt", &authorities.next.certificate},
                    std::pair{"next.key", &authorities.next.key}, std::pair{"previous.crt", &authorities.previous}};
}

bool wasWritten(const http::Reply& reply) {
  if (reply.status / 100 != 2 && reply.status != 409) throw kube::ApiError(reply);
  return reply.status != 409;
}

std::chrono::seconds clockSkewOf(const http::Reply& reply) {
  std::tm fields{};
  if (strptime(reply.header("date").c_str(), "%a, %d %b %Y %H:%M:%S GMT", &fields) == nullptr) return {};
  const auto skew = Time(std::chrono::seconds(timegm(&fields))) - currentTime();
  // Less than this may be only the time that the reply took.
  return std::chrono::abs(skew) > std::chrono::minutes(1) ? skew : std::chrono::seconds();
}

}  // namespace

AuthorityStore::Stored AuthorityStore::read(const std::stop_token& stop) const {
  const http::Reply reply = api_.send(api_.prepare(secretPath(), stop));
  if (reply.status != 200 && reply.status != 404) throw kube::ApiError(reply);
  Stored stored{.secret = reply.status == 200 ? manifest::parseJson(reply.body) : Json(), .skew = clockSkewOf(reply)};
  for (const auto& [key, value] : secretKeysOf(stored.authorities))
    *value = decodeBase64(View(stored.secret)["data"][key].str()).value_or("");
  return stored;
}

bool AuthorityStore::write(const Stored& seen, const certs::Authorities& authorities,
                           const std::stop_token& stop) const {
  Json secret = seen.secret;
  if (secret.is_null()) {
    secret = {
        {"apiVersion", "v1"},
        {"kind", "Secret"},
        {"type", "Opaque"},
        {"metadata", {{"name", name_}, {"namespace", ns_}, {"labels", {{"app.kubernetes.io/name", "gpu-preflight"}}}}}};
  }
  secret["metadata"]["annotations"]["gpu-preflight/format"] = "1";
  if (!secret["data"].is_object()) secret["data"] = Json::object();
  for (const auto& [key, value] : secretKeysOf(authorities)) {
    secret["data"].erase(key);
    if (!value->empty()) secret["data"][key] = encodeBase64(*value);
  }
  // The resourceVersion in what we read makes the loser of a race fail.
  if (!seen.secret.is_null())
    return wasWritten(
        api_.write("PUT", secretPath() + "?fieldManager=gpu-preflight", "application/json", secret, stop));
  // Created by server-side apply, because RBAC can limit that to one name and cannot limit a POST. Under a
  // manager name of its own, a second replica's different CA is a conflict.
  const auto path = fmt::format("{}?fieldManager=gpu-preflight-{:08x}", secretPath(), std::random_device()());
  return wasWritten(api_.write("PATCH", path, "application/apply-patch+yaml", secret, stop));
}

bool AuthorityStore::publish(const std::string& bundle, const std::stop_token& stop) const {
  const std::string encoded = encodeBase64(bundle);
  bool unchanged = true;
  for (const auto* resource : {"mutatingwebhookconfigurations", "validatingwebhookconfigurations"}) {
    const auto path = fmt::format("/apis/admissionregistration.k8s.io/v1/{}/{}", resource, name_);
    // One that was deleted stays deleted: that is the emergency exit.
    const Json configuration = api_.get(api_.prepare(path, stop));
    Json stale = Json::array();
    for (const View webhook : View(configuration)["webhooks"].items()) {
      if (webhook.at("clientConfig.caBundle").str() != encoded)
        stale.push_back({{"name", webhook["name"].str()}, {"clientConfig", {{"caBundle", encoded}}}});
    }
    if (stale.empty()) continue;
    unchanged = false;
    const Json patch = {{"metadata", {{"resourceVersion", View(configuration).at("metadata.resourceVersion").str()}}},
                        {"webhooks", stale}};
    if (wasWritten(api_.write("PATCH", path + "?fieldManager=gpu-preflight", "application/strategic-merge-patch+json",
                              patch, stop))) {
      logInfo("caBundle written", {{"resource", resource}});
    }
  }
  return unchanged;
}

}  // namespace preflight::serve
