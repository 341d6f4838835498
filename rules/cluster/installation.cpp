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

Version fromChartLabels(const Catalog& catalog, View object) {
  for (const View labels : {labelsOf(object), object.at("spec.daemonsets.labels"), object.at("spec.labels")}) {
    if (const auto version = fromLabels(catalog, labels); version.known()) return version;
  }
  return {};
}

// The one in the checked input is about to replace the stored one.
View operatorDeployment(const ClusterState& cluster) {
  View found;
  for (const auto& [key, deployment] : cluster.objects(Kind::Deployment)) {
    if (deployment.planned || !found.present()) found = deployment.view();
  }
  return found;
}

}  // namespace

Release detectRelease(const Catalog& catalog, const ClusterState& cluster, const Version& stated, View object,
                      View policy) {
  Version version = stated.known() ? stated : fromChartLabels(catalog, object);
  if (!version.known()) {
    const View container = operatorContainer(operatorDeployment(cluster));
    if (container.present()) version = plausibleRelease(catalog, ImageReference::parse(container["image"].str()).tag);
  }
  if (!version.known()) version = fromChartLabels(catalog, policy);
  const View validator = policy.at("spec.validator");
  if (!version.known() && isOneOf(validator["image"].str(), {"gpu-operator", "gpu-operator-validator"})) {
    version = plausibleRelease(catalog, validator["version"].str());
  }
  const Version& newest = catalog.releases.back().version;
  return {&catalog, version.known() ? std::min(version, newest) : newest, version.known(), version};
}

std::string operatorNamespace(const ClusterState& cluster, View policy) {
  for (const auto name : {std::string_view(cluster.installSpace()), namespaceOf(operatorDeployment(cluster)),
                          annotationsOf(policy)["meta.helm.sh/release-namespace"].str(),
                          policy.at("status.namespace").str(), std::string_view(cluster.scope())}) {
    if (isDnsLabel(name)) return std::string(name);
  }
  return "gpu-operator";
}

}  // namespace preflight::rules
