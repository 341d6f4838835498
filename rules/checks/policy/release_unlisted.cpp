#include "rules/install/install.hpp"

namespace preflight::rules {
namespace {

void findUnlistedRelease(const Context& context, Findings& findings) {
  const Release& release = context.release();
  const bool values = context.subject() == Subject::HelmValues;
  // The values speak of it only if they have no object to do so.
  if (!release.known || (values && (context.install().hasObjects || context.judgesPluginChart()))) return;
  const OperatorRelease& nearest = context.catalog().releaseAt(release.stated);
  if (nearest.version >= release.stated) return;
  findings.push_back({
      .path = values ? "" : "metadata",
      .blames = Finding::Blames::ChartVersion,
      .subject = release.stated.str(),
      .message = fmt::format(
          "release v{} is {} the catalog of {}, so it is judged as {}; what changed after that is not known",
          release.stated.str(), &nearest == &context.catalog().releases.back() ? "newer than" : "not in",
          formatDate(context.catalog().date), nearest.name),
      .advice = "check the version, and use a later gpu-preflight or a newer file with --catalog",
  });
}

}  // namespace

Rule releaseUnlisted() {
  return {
      .id = "release-unlisted",
      .summary = "The catalog does not have this release of the operator",
      .severity = "warning",
      .details =
          "It is judged as the newest release before it, whose chart also supplies the defaults when check is given "
          "only values.",
      .symptoms = {"a pass for a release that came out after gpu-preflight was built"},
      .fix = "Renew gpu-preflight or its catalog.",
      .checks = {{{Subject::ClusterPolicy, Subject::GpuCluster, Subject::HelmValues}, findUnlistedRelease}},
  };
}

}  // namespace preflight::rules
