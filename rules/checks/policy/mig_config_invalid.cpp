#include "rules/predict/config_faults.hpp"

namespace preflight::rules {
namespace {

void findInvalidMigConfig(const Context& context, Findings& findings) {
  if (!context.policy().on("migManager")) return;
  findings =
      judgeConfig(context,
                  {"spec.migManager.config.name", context.policy().at("migManager.config.name").str(), "config.yaml",
                   "the MIG manager", "refuse the whole file, and no node would get its MIG layout"},
                  migConfigFaults);
  if (!context.runsNowhere(kMigManager)) return;
  for (auto& finding : findings) finding.demote("no node runs the MIG manager now");
}

}  // namespace

Rule migConfigInvalid() {
  return {
      .id = "mig-config-invalid",
      .summary = "The MIG manager would refuse its config",
      .severity = "error; a warning where no node runs the MIG manager",
      .details =
          "One fault makes it refuse the whole file, with the profiles that are sound. The webhook may not read "
          "ConfigMaps, so there the rule sees only a config that stands in a release's values.",
      .symptoms = {"error parsing config file", "nvidia.com/mig.config.state=failed"},
      .fix = "Correct the line that the finding names.",
      .checks = {{{Subject::ClusterPolicy}, findInvalidMigConfig, {}, {Kind::ConfigMap}, {Kind::Node}}},
  };
}

}  // namespace preflight::rules
