#include "rules/install/install.hpp"

namespace preflight::rules {
namespace {

void findUninstallOnFailure(const Context& context, Findings& findings) {
  if (!context.install().uninstallsOnFailure || context.judgesPluginChart()) return;
  findings.push_back({
      .blames = Finding::Blames::Remediation,
      .subject = "uninstall",
      .message = "with remediation.strategy: uninstall, Flux answers a failed upgrade by uninstalling the operator. An "
                 "upgrade "
                 "that only times out would then take the device plugin, and any driver that the operator runs, from "
                 "every GPU node",
      .advice = "set spec.upgrade.remediation.strategy to rollback, or remove it",
  });
}

}  // namespace

Rule releaseUninstallsOnFailure() {
  return {
      .id = "release-uninstalls-on-failure",
      .summary = "Flux would uninstall the operator after a failed upgrade",
      .severity = "warning",
      .details =
          "An uninstall deletes the ClusterPolicy, and with it the operator's pods on every node. A rollback leaves "
          "them in place.",
      .symptoms = {"every GPU node loses its GPUs after a HelmRelease upgrade has failed"},
      .fix = "Leave spec.upgrade.remediation.strategy at rollback.",
      .checks = {{{Subject::HelmValues}, findUninstallOnFailure}},
  };
}

}  // namespace preflight::rules
