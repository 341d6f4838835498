#include "sources/gitops/relevance.hpp"

#include "rules/cluster/essentials.hpp"
#include "rules/engine/rule.hpp"
#include "rules/objects/pod.hpp"
#include "sources/gitops/forms.hpp"
#include "sources/gitops/other_charts.hpp"

namespace preflight::gitops {
namespace {

void collectPodSpecs(View value, const std::string& path, std::vector<std::pair<std::string, View>>& found) {
  const auto containers = value["containers"].items();
  if (!containers.empty() && containers.front()["image"].isString()) {
    if (rules::namesNvidia(value)) found.emplace_back(path, value);
    return;
  }
  for (const auto& [key, member] : value.entries()) collectPodSpecs(member, fmt::format("{}.{}", path, key), found);
  std::size_t index = 0;
  for (const View item : value.items()) collectPodSpecs(item, fmt::format("{}[{}]", path, index++), found);
}

bool endsInChart(std::string_view reference, std::string_view chart) {
  reference = reference.substr(0, std::min(reference.find_last_not_of('/') + 1, reference.find('?')));
  const auto name = reference.substr(reference.rfind('/') + 1);
  if (!name.starts_with(chart)) return false;
  const auto rest = name.substr(chart.size());
  return rest.empty() || rest == ".tgz" || rest.starts_with(':') || rest.starts_with('@') ||
         (rest.ends_with(".tgz") && Version::parse(rest.substr(1)).known());
}

bool hasChartField(View value) {
  return std::ranges::any_of(value.items(), hasChartField) ||
         std::ranges::any_of(value.entries(), [](const auto& entry) {
           const View name = entry.second.isObject() ? entry.second["name"] : entry.second;
           return (isOneOf(entry.first, {"chart", "chartName"}) && namesChart(name.str())) ||
                  hasChartField(entry.second);
         });
}

}  // namespace

bool isUnreadRelease(View object) {
  return !object["apiVersion"].str().starts_with("source.toolkit.") && formOf(object, nullptr) == nullptr &&
         !rules::podTemplateOf(object).pod.present() && hasChartField(object["spec"]);
}

bool namesOperatorChart(std::string_view reference) {
  // AMD's operator has the same name, and mirrors of many vendors' charts put the vendor in front.
  return !contains(lowercase(reference), "rocm") &&
         (endsInChart(reference, kOperatorChart) || endsInChart(reference, "nvidia-gpu-operator"));
}

bool namesPluginChart(std::string_view reference) {
  return endsInChart(reference, kPluginChart);
}

bool namesChart(std::string_view reference) {
  return namesOperatorChart(reference) || namesPluginChart(reference);
}

bool mentionsChart(std::string_view text) {
  return contains(text, kOperatorChart) || contains(text, kPluginChart);
}

bool isA(View object, std::string_view group, std::string_view kind) {
  return object["kind"].str() == kind && rules::groupOf(object["apiVersion"].str()) == group;
}

bool isKustomization(const File& file) {
  return isOneOf(file.baseName(), {"kustomization.yaml", "kustomization.yml", "Kustomization"}) &&
         (file.objects.empty() || !contains(file.objects.front().view()["apiVersion"].str(), "fluxcd.io"));
}

bool isPolicyKind(std::string_view kind) {
  return isOneOf(kind, {"ClusterPolicy", "NVIDIADriver", "GPUCluster"});
}

bool isInputName(std::string_view name) {
  return manifest::isManifestName(name) || name == "Kustomization" || name.ends_with(".yaml.gotmpl") ||
         name.ends_with(".yml.gotmpl");
}

bool isClusterRecord(View object) {
  return object["apiVersion"].str().starts_with("gpu-preflight/") ||
         (rules::kindOf(object) == rules::Kind::Node && object.at("status.nodeInfo").present());
}

bool isTerraformOutput(View document) {
  return document["format_version"].isString() && document["terraform_version"].present();
}

bool isOperatorSubscription(View object) {
  return isA(object, "operators.coreos.com", "Subscription") &&
         isOneOf(object.at("spec.name").str(), {"gpu-operator-certified", "gpu-operator"});
}

bool isRelevant(View object, const File& file) {
  if (isKustomization(file) || formOf(object, &file) != nullptr || isOperatorSubscription(object)) return true;
  const auto group = rules::groupOf(object["apiVersion"].str());
  if (file.templated && !isA(object, "", "ConfigMap") && !group.ends_with(".fluxcd.io")) return false;
  if (isOneOf(group, {"source.toolkit.fluxcd.io", "kustomize.toolkit.fluxcd.io", "helm.cattle.io"}) ||
      (object["apiVersion"].present() && isA(object, "", "Secret")))
    return true;
  if (!object["apiVersion"].present()) return mayHoldGpuRequests(object, file);
  const auto kind = rules::kindOf(object);
  return rules::subjectOf(object) != rules::Subject::None || !foreignPodSpecs(object).empty() ||
         (kind && kind != rules::Kind::Event && !rules::essentials(*kind, object).is_null());
}

std::vector<std::pair<std::string, View>> foreignPodSpecs(View object) {
  std::vector<std::pair<std::string, View>> found;
  // A release holds another chart's values, and a policy holds patterns.
  if (!rules::podTemplateOf(object).pod.present() && !rules::kindOf(object) && formOf(object, nullptr) == nullptr &&
      !object["kind"].str().ends_with("Policy"))
    collectPodSpecs(object["spec"], "spec", found);
  return found;
}

}  // namespace preflight::gitops
