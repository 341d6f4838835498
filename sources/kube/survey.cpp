#include "sources/kube/survey.hpp"

#include "rules/cluster/essentials.hpp"
#include "rules/cluster/installation.hpp"
#include "rules/predict/config_maps.hpp"

namespace preflight::kube {
namespace {

using rules::Kind;

// Hands over each object of a kind, again from the start if the list expires. Gives why it cannot, or nothing.
std::string listKind(Api& api, Kind kind, std::string_view ns, std::string_view fields,
                     const std::function<void(View)>& onObject) {
  constexpr int mostAttempts = 3;
  for (int attempt = 1;; ++attempt) {
    try {
      http::Call call = api.prepare(collectionPath(kind, ns));
      if (!fields.empty()) call.url.with("fieldSelector", std::string(fields));
      api.list(call, [&](Json& object) {
        if (!object.is_object()) return;
        // The items of a built-in kind's list do not say what they are.
        object["apiVersion"] = rules::infoOf(kind).apiVersion;
        object["kind"] = rules::infoOf(kind).name;
        onObject(object);
      });
      return {};
    } catch (const ApiError& error) {
      const auto group = rules::groupOf(rules::infoOf(kind).apiVersion);
      if (error.status() == 403) return "may not be listed with these credentials";
      if (error.status() == 410 && attempt < mostAttempts) continue;
      if (error.status() == 404 && group == "resource.k8s.io") return "are not served as resource.k8s.io/v1";
      // Without its CRD there is none of a kind; any other 404 means that this is no API server.
      if (error.status() != 404 || (group != "nvidia.com" && !rules::isKarpenterKind(kind))) throw;
      return {};
    }
  }
}

void surveyKind(Api& api, Kind kind, std::string_view ns, const SurveyScope& scope, Survey& survey) {
  std::map<std::string, Json> found;
  const auto why = listKind(api, kind, ns, "", [&](View object) {
    if (scope.observe) scope.observe(kind, object);
    if (kind == Kind::Pod || kind == Kind::Event || kind == Kind::ResourceSlice) return;
    if (Json kept = rules::essentials(kind, object); !kept.is_null())
      found[rules::StateBuilder::keyOf(kind, object)] = std::move(kept);
  });
  if (!why.empty()) {
    survey.unreadable[kind] = why;
    return;
  }
  auto& objects = survey.objects[kind];
  for (auto& [key, object] : found) objects.push_back(std::move(object));
}

void surveyPods(Api& api, std::string_view ns, const SurveyScope& scope, Survey& survey) {
  const auto observe = [&](Kind kind, std::string_view within, const std::string& fields) {
    return listKind(api, kind, within, fields, [&](View object) { scope.observe(kind, object); });
  };
  for (const Kind kind : {Kind::Pod, Kind::Event}) surveyKind(api, kind, scope.allNamespaces ? "" : ns, scope, survey);
  if (scope.allNamespaces && survey.unreadable.contains(Kind::Pod)) {
    if (!scope.allOrSome)
      throw std::runtime_error("the Pods of all namespaces may not be listed with these credentials; leave -A out");
    SurveyScope narrower = scope;
    narrower.allNamespaces = false;
    for (const Kind kind : {Kind::Pod, Kind::Event}) survey.unreadable.erase(kind);
    return surveyPods(api, ns, narrower, survey);
  }
  survey.allPods = scope.allNamespaces;
  // Events about nodes are kept there. They only add detail, so it is no fault if they may not be read.
  if (!scope.allNamespaces) observe(Kind::Event, "default", "involvedObject.kind=Node");
  for (const auto& other :
       scope.allNamespaces || !scope.otherNamespaces ? std::set<std::string>() : scope.otherNamespaces()) {
    for (const Kind kind : {Kind::Pod, Kind::Event}) {
      if (const auto why = other == ns ? "" : observe(kind, other, ""); !why.empty())
        survey.unreadable.try_emplace(kind, fmt::format("of namespace {} {}", other, why));
    }
  }
  if (!scope.asked || scope.allNamespaces) return;
  const auto& [kind, within, name] = *scope.asked;
  // The other pods of the namespace are what a failing one is compared with.
  const auto why = observe(Kind::Pod, within, kind == "Node" ? "spec.nodeName=" + name : "");
  if (!why.empty() && kind == "Pod") {
    const Json pod = api.get(api.prepare(fmt::format("{}/{}", collectionPath(Kind::Pod, within), name)));
    if (!pod.is_null()) scope.observe(Kind::Pod, pod);
  } else if (!why.empty()) {
    survey.unreadable.try_emplace(Kind::Pod, fmt::format("of {} {}", scope.asked->describe(), why));
  }
  if (kind != "Node") observe(Kind::Event, within, kind == "Pod" ? "involvedObject.name=" + name : "");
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

// Most clusters have none of these kinds, and a login that may not list them loses nothing there.
void surveyPools(Api& api, const SurveyScope& scope, Survey& survey) {
  surveyKind(api, Kind::NodePool, "", scope, survey);
  const bool anyPool = survey.objects.contains(Kind::NodePool) && !survey.objects.at(Kind::NodePool).empty();
  const auto isOfPool = [](View node) { return rules::labelsOf(node)[rules::kNodePoolLabel].present(); };
  if (!anyPool) {
    survey.objects.erase(Kind::NodePool);
    if (!survey.objects.contains(Kind::Node) || std::ranges::none_of(survey.objects.at(Kind::Node), isOfPool))
      survey.unreadable.erase(Kind::NodePool);
    return;
  }
  for (const Kind kind : {Kind::Ec2NodeClass, Kind::AksNodeClass, Kind::AutoModeNodeClass})
    surveyKind(api, kind, "", scope, survey);
  if (scope.observe) surveyKind(api, Kind::NodeClaim, "", scope, survey);
}

void surveyAll(Api& api, const rules::Catalog& catalog, const SurveyScope& scope, Survey& survey) {
  for (const Kind kind : {Kind::ClusterPolicy, Kind::Deployment}) surveyKind(api, kind, "", scope, survey);
  const auto operatorState = survey.toState(catalog).snapshot();
  const View policy = operatorState->activePolicy();
  survey.ns = scope.ns.empty() ? rules::operatorNamespace(*operatorState, policy) : scope.ns;

  for (const Kind kind : {Kind::Node, Kind::RuntimeClass, Kind::Namespace, Kind::NvidiaDriver, Kind::GpuCluster,
                          Kind::DaemonSet, Kind::PriorityClass, Kind::DeviceClass, Kind::ClaimTemplate, Kind::Claim}) {
    surveyKind(api, kind, "", scope, survey);
  }
  surveyPools(api, scope, survey);
  for (const Kind kind : {Kind::ConfigMap, Kind::ResourceQuota}) surveyKind(api, kind, survey.ns, scope, survey);
  setUnrelatedConfigMapsAside(survey, policy);
  // It is only a sign, so it is no fault if it may not be read.
  listKind(api, Kind::ConfigMap, "kube-system", fmt::format("metadata.name={}", rules::kAutoscalerStatus),
           [&](View) { survey.autoscaled = true; });
  if (!scope.observe) return;

  surveyKind(api, Kind::ResourceSlice, "", scope, survey);
  constexpr std::string_view oldNamespace = "gpu-operator-resources";
  const auto validator = Version::parse(policy.at("spec.validator.version").str());
  const bool old =
      policy.at("spec.operator.validator").present() || catalog.has(rules::Trait::FixedNamespace, validator);
  surveyPods(api, old && scope.ns.empty() ? oldNamespace : survey.ns, scope, survey);
}

}  // namespace

Survey surveyCluster(Api& api, const rules::Catalog& catalog, const SurveyScope& scope) {
  Survey survey;
  try {
    surveyAll(api, catalog, scope, survey);
  } catch (const std::runtime_error& error) {
    throw Unreachable(fmt::format("cannot read the cluster at {}: {}", api.access().server.authority(), error.what()));
  }
  return survey;
}

}  // namespace preflight::kube
