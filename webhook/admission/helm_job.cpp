#include "webhook/admission/helm_job.hpp"

namespace preflight::admission {
namespace {

// The job runs as helm-RELEASE, in the namespace of its HelmChart. Flux's helm-controller is no such job.
bool isJobOf(std::string_view user, std::string_view release) {
  return !release.empty() && release != "controller" && user.starts_with("system:serviceaccount:") &&
         user.ends_with(fmt::format(":helm-{}", release));
}

// Whether a policy of this release is stored, and not just because the same install has made it a moment ago.
bool releaseIsRunning(View object, std::string_view release, const rules::Environment& environment) {
  const auto resolvedNamespace = [](View of) {
    return rules::annotationsOf(of)["meta.helm.sh/release-namespace"].str();
  };
  for (const auto kind : {rules::Kind::ClusterPolicy, rules::Kind::NvidiaDriver, rules::Kind::GpuCluster}) {
    for (const auto& [key, stored] : environment.cluster.objects(kind)) {
      const auto instance = rules::labelsOf(stored.view())["app.kubernetes.io/instance"].str();
      if (resolvedNamespace(stored.view()) == resolvedNamespace(object) && isOneOf(instance, {"", release}) &&
          parseTime(stored.created).value_or(environment.now) + std::chrono::minutes(1) < environment.now)
        return true;
    }
  }
  return false;
}

}  // namespace

bool denialWouldUninstall(const Review& review, const rules::Environment& environment) {
  const View object = review.object();
  const auto release = rules::annotationsOf(object)["meta.helm.sh/release-name"].str();
  if (!isJobOf(review.request().at("userInfo.username").str(), release)) return false;
  // An upgrade creates objects too. Nothing that we watch tells whether a workload's release is new.
  return review.isUpdate() || rules::subjectOf(object) == rules::Subject::Workload ||
         releaseIsRunning(object, release, environment);
}

}  // namespace preflight::admission
