#include "rules/engine/context.hpp"
#include "rules/predict/issue_table.hpp"

namespace preflight::rules {
namespace {

void findUnmetHostNeeds(const Context& context, Findings& findings) {
  matchIssues(context, context.catalog().hosts.needs, true, findings);
}

}  // namespace

Rule hostUnprepared() {
  return {
      .id = "host-unprepared",
      .summary = "The host lacks a path that one of the operator's pods mounts, or a feature that it needs",
      .severity = "error where the component cannot start or do its work; otherwise a warning",
      .details =
          "Needs host facts. Each need is a row of rules/data/hosts.json: subscription files on RHEL and SLES, "
          "files in /sys that some kernels lack, the IOMMU for passthrough, glibc for the MIG manager.",
      .symptoms = {"hostPath type check failed: /etc/yum.repos.d/redhat.repo is not a file",
                   "failed to mkdir \"/sys/devices/system/memory/auto_online_blocks\""},
      .fix = "Each finding names what to add to the host, or the setting that does without it.",
      .checks = {{{Subject::ClusterPolicy, Subject::NvidiaDriver},
                  findUnmetHostNeeds,
                  {Kind::Node},
                  {},
                  {Kind::NvidiaDriver}}},
      .byRelease = true,
      .onHostFacts = true,
  };
}

}  // namespace preflight::rules
