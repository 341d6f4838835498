#include "webhook/kube/survey.hpp"

#include "rules/cluster/essentials.hpp"
#include "rules/cluster/installation.hpp"
#include "rules/predict/config_maps.hpp"
#include "webhook/system/error.hpp"

namespace preflight::kube {
namespace {

using rules::Kind;

void surveyKind(Api& api, Kind kind, std::string_view space, Survey& survey) {
  constexpr int mostAttempts = 3;
  for (int attempt = 1;; ++attempt) {
    std::map<std::string, Json> found;
    try {
      api.list(api.prepare(collectionPath(kind, space)), [&](View object) {
        if (Json kept = rules::essentials(kind, object); !kept.is_null())
          found[rules::StateBuilder::keyOf(kind, object)] = std::move(kept);
      });
    } catch (const ApiError& error) {
      if (error.status() == 403) {
        survey.unreadable[kind] = "may not be listed with these credentials";
        return;
      }
      if ((error.status() == 410 || error.status() == 429) && attempt < mostAttempts) {
        sleepFor(error.retryAfter(), {});
        continue;
      }
      if (error.status() == 404 && rules::groupOf(rules::infoOf(kind).apiVersion) == "resource.k8s.io") {
        survey.unreadable[kind] = "are not served as resource.k8s.io/v1";
        return;
      }
      // Without its CRD there is none of a kind; any other 404 means that this is no API server.
      if (error.status() != 404 || rules::groupOf(rules::infoOf(kind).apiVersion) != "nvidia.com") throw;
    }
    auto& objects = survey.objects[kind];
    for (auto& [key, object] : found) objects.push_back(std::move(object));
    return;
  }
}

void setUnrelatedConfigMapsAside(Survey& survey, View policy) {
  if (!survey.objects.contains(Kind::ConfigMap)) return;
  std::erase_if(survey.objects[Kind::ConfigMap], [&](View map) {
    const auto name = rules::nameOf(map);
    const bool related = rules::holdsGpuSettings(map) || name == policy.at("spec.devicePlugin.config.name").str() ||
                         name == policy.at("spec.migManager.config.name").str();
    if (!related) survey.otherConfigMaps.push_back(stableHash(name));
    return !related;
  });
}

void surveyAll(Api& api, const rules::Catalog& catalog, const SurveyScope& scope, Survey& survey) {
  for (const Kind kind : {Kind::ClusterPolicy, Kind::Deployment}) surveyKind(api, kind, "", survey);
  const auto operatorState = survey.toState(catalog).snapshot();
  const View policy = operatorState->activePolicy();
  survey.space = scope.space.empty() ? rules::operatorNamespace(*operatorState, policy) : scope.space;

  for (const Kind kind : {Kind::Node, Kind::RuntimeClass, Kind::Namespace, Kind::NvidiaDriver, Kind::GpuCluster,
                          Kind::DaemonSet, Kind::PriorityClass, Kind::DeviceClass, Kind::ClaimTemplate}) {
    surveyKind(api, kind, "", survey);
  }
  for (const Kind kind : {Kind::ConfigMap, Kind::ResourceQuota}) surveyKind(api, kind, survey.space, survey);
  setUnrelatedConfigMapsAside(survey, policy);
  if (!scope.withPods) return;

  constexpr std::string_view oldSpace = "gpu-operator-resources";
  const auto validator = Version::parse(policy.at("spec.validator.version").str());
  const bool old =
      policy.at("spec.operator.validator").present() || catalog.has(rules::Trait::FixedNamespace, validator);
  for (const Kind kind : {Kind::Pod, Kind::Event})
    surveyKind(api, kind, old && scope.space.empty() ? oldSpace : survey.space, survey);
}

}  // namespace

Survey surveyCluster(Api& api, const rules::Catalog& catalog, const SurveyScope& scope) {
  Survey survey;
  try {
    surveyAll(api, catalog, scope, survey);
  } catch (const std::runtime_error& error) {
    throw UserError(fmt::format("cannot read the cluster at {}: {}", api.access().server.authority(), error.what()));
  }
  return survey;
}

std::string readLogTail(Api& api, View pod, const std::string& container, bool previous) {
  if (!isDnsLabel(rules::namespaceOf(pod)) || !isDnsName(rules::nameOf(pod))) return {};
  http::Call call =
      api.prepare(fmt::format("{}/{}/log", collectionPath(Kind::Pod, rules::namespaceOf(pod)), rules::nameOf(pod)));
  call.url.with("container", container)
      .with("previous", previous ? "true" : "false")
      .with("tailLines", "100")
      .with("limitBytes", "65536");
  call.deadline = Clock::now() + std::chrono::seconds(3);
  try {
    http::Reply reply = api.send(std::move(call));
    return reply.status == 200 ? std::move(reply.body) : "";
  } catch (const http::TransportError&) {
    return {};
  }
}

}  // namespace preflight::kube
