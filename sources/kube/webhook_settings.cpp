#include "sources/kube/webhook_settings.hpp"

namespace preflight::kube {
namespace {

void readSettingsOf(Api& api, View deployment, WebhookSettings& settings) {
  bool hasRules = false;
  for (const View argument : deployment.at("spec.template.spec.containers").named("webhook")["args"].items()) {
    constexpr std::string_view ignore = "--ignore=";
    for (const auto id : split(argument.str().starts_with(ignore) ? argument.str().substr(ignore.size()) : "", ','))
      settings.ignored.emplace_back(id);
    hasRules = hasRules || argument.str().starts_with("--rules");
  }
  if (!hasRules) return;
  // The chart gives its ConfigMap the name of its Deployment.
  const Json files = api.get(api.prepare(fmt::format(
      "{}/{}", collectionPath(rules::Kind::ConfigMap, rules::namespaceOf(deployment)), rules::nameOf(deployment))));
  settings.rules = View(files)["data"]["rules.yaml"].str();
  if (settings.rules.empty()) settings.unread = "its rules are not in the chart's ConfigMap";
}

}  // namespace

WebhookSettings readWebhookSettings(Api& api) {
  WebhookSettings settings;
  try {
    http::Call call = api.prepare(collectionPath(rules::Kind::Deployment));
    call.url.with("labelSelector", "app.kubernetes.io/name=gpu-preflight");
    Json deployment;
    api.list(call, [&](Json& object) { deployment = std::move(object); });
    readSettingsOf(api, deployment, settings);
  } catch (const std::runtime_error& error) {
    settings.unread = clip(error.what());
  }
  return settings;
}

}  // namespace preflight::kube
