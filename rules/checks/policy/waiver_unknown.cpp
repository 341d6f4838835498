#include "rules/engine/waivers.hpp"

namespace preflight::rules {
namespace {

void findIdleWaivers(const Context& context, Findings& findings) {
  const auto& rules = context.configuration().rules;
  for (const auto& id : waiversOf(context.object())) {
    if (findings.size() >= kMostFindingsPerCheck || findRule(rules, id) != nullptr) continue;
    Strings ids;
    for (const auto& rule : rules) ids.push_back(rule.id);
    const auto meant = nearMiss(id, ids);
    findings.push_back({
        .path = fmt::format("metadata.annotations.{}", kIgnoreAnnotation),
        .subject = id,
        .message = fmt::format("{} names \"{}\", which is no rule, so it waives nothing", kIgnoreAnnotation, clip(id)),
        .advice = meant ? fmt::format("write {}", *meant)
                        : "name rules that gpu-preflight rules lists, with commas between; for one of your own, pass "
                          "its --rules file",
    });
  }
}

}  // namespace

Rule waiverUnknown() {
  return {
      .id = "waiver-unknown",
      .summary = "A waiver names no rule",
      .severity = "warning",
      .details = "Operator pods are left out, as they only inherit their policy's annotations.",
      .symptoms = {"a denial although the rule seems to be waived"},
      .fix = "Correct the rule's ID.",
      .checks = {{{Subject::ClusterPolicy, Subject::NvidiaDriver, Subject::GpuCluster, Subject::DevicePlugin,
                   Subject::Workload},
                  findIdleWaivers}},
  };
}

}  // namespace preflight::rules
