#include "rules/cluster/installation.hpp"

#include "rules/base/image.hpp"
#include "rules/objects/pod.hpp"

namespace preflight::rules {
namespace {

// A chart taken from git calls itself v1.0.0-devel, and other tools put their own version in the same labels.
Version plausibleRelease(const Catalog& catalog, std::string_view text) {
  const auto version = Version::parse(text);
  const bool plausible = catalog.has(Trait::DatedRelease, version) || catalog.releaseAt(version).version == version;
  return version.count == 3 && plausible ? version : Version();
}

Version fromLabels(const Catalog& catalog, View labels) {
  constexpr std::string_view chartName = "gpu-operator-";
  const auto chart = labels["helm.sh/chart"].str();
  const auto version =
      chart.starts_with(chartName) ? plausibleRelease(catalog, chart.substr(chartName.size())) : Version();
  return version.known() ? version : plausibleRelease(catalog, labels["app.kubernetes.io/version"].str());
}

// OLM pins the image by digest, and names the release in a label: gpu-operator-certified.v26.3.0.
Version fromDeployment(const Catalog& catalog, View deployment) {
  const auto owner = labelsOf(deployment)["olm.owner"].str();
  const auto version =
      plausibleRelease(catalog, ImageReference::parse(operatorContainer(deployment)["image"].str()).tag);
  return version.known() || !contains(owner, ".v") ? version
                                                   : plausibleRelease(catalog, owner.substr(owner.find(".v") + 1));
}

// Older charts give the Deployment no namespace, but the ConfigMaps beside it have the release's.
std::string_view namespaceBeside(const ClusterState& cluster, View policy) {
  std::string_view found;
  for (const auto& [key, map] : cluster.objects(Kind::ConfigMap)) {
    const auto name = nameOf(map.view());
    const auto names = [&](const char* section) { return name == policy["spec"][section].at("config.name").str(); };
    const bool ours = name.ends_with("-worker-conf") ||
                      std::ranges::any_of(std::array{"devicePlugin", "migManager", "dcgmExporter"}, names);
    if (map.planned && ours && !namespaceOf(map.view()).empty()) found = namespaceOf(map.view());
  }
  return operatorDeployment(cluster).present() ? found : "";
}

std::string_view storedNamespace(const ClusterState& cluster) {
  for (const auto& [key, deployment] : cluster.objects(Kind::Deployment)) {
    if (deployment.stored) return namespaceOf(deployment.view());
  }
  return {};
}

}  // namespace

Version labelledRelease(const Catalog& catalog, View object) {
  for (const View labels : {labelsOf(object), object.at("spec.daemonsets.labels"), object.at("spec.labels")}) {
    if (const auto version = fromLabels(catalog, labels); version.known()) return version;
  }
  return {};
}

Version runningRelease(const Catalog& catalog, const ClusterState& cluster, View stored) {
  Version version = labelledRelease(catalog, stored);
  for (const auto& [key, deployment] : cluster.objects(Kind::Deployment)) {
    if (!version.known() && stored.present() && deployment.running)
      version = fromDeployment(catalog, *deployment.running);
  }
  return version;
}

View operatorDeployment(const ClusterState& cluster) {
  View found;
  for (const auto& [key, deployment] : cluster.objects(Kind::Deployment)) {
    if (deployment.planned || !found.present()) found = deployment.view();
  }
  return found;
}

Release detectRelease(const Catalog& catalog, const ClusterState& cluster, const Version& stated, View object,
                      View policy) {
  Version version = stated.known() ? stated : labelledRelease(catalog, object);
  if (!version.known()) version = fromDeployment(catalog, operatorDeployment(cluster));
  if (!version.known()) version = labelledRelease(catalog, policy);
  for (const auto& [key, other] : cluster.objects(Kind::GpuCluster)) {
    if (!version.known()) version = labelledRelease(catalog, other.view());
  }
  const View validator = policy.at("spec.validator");
  if (!version.known() && isOneOf(validator["image"].str(), {"gpu-operator", "gpu-operator-validator"})) {
    version = plausibleRelease(catalog, validator["version"].str());
  }
  const Version& newest = catalog.releases.back().version;
  return {&catalog, version.known() ? std::min(version, newest) : newest, version.known(), version};
}

std::string operatorNamespace(const ClusterState& cluster, View policy) {
  for (const auto name :
       {std::string_view(cluster.installNamespace()), namespaceOf(operatorDeployment(cluster)),
        annotationsOf(policy)["meta.helm.sh/release-namespace"].str(), policy.at("status.namespace").str(),
        storedNamespace(cluster), namespaceBeside(cluster, policy), std::string_view(cluster.presumedNamespace()),
        std::string_view(cluster.scope())}) {
    if (isDnsLabel(name)) return std::string(name);
  }
  return "gpu-operator";
}

}  // namespace preflight::rules
