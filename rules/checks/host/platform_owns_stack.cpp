#include "rules/engine/context.hpp"
#include "rules/predict/issue_table.hpp"

namespace preflight::rules {
namespace {

void findIgnoredPlatform(const Context& context, Findings& findings) {
  matchIssues(context, context.catalog().platforms, true, findings);
}

}  // namespace

Rule platformOwnsStack() {
  return {
      .id = "platform-owns-stack",
      .summary = "The node's platform ships the driver or toolkit, or needs its own directories",
      .severity = "warning",
      .details =
          "Covers Talos, Bottlerocket, Container-Optimized OS, Flatcar, and the GPU images of EKS and AKS. Each is a "
          "row of rules/data/platforms.json.",
      .symptoms = {"failed to mkdir \"/usr/local/nvidia\": read-only file system",
                   "nvidia-operator-validator Init:0/4"},
      .fix = "Use the values that the platform documents; the finding gives them.",
      .checks = {{{Subject::ClusterPolicy}, findIgnoredPlatform, {Kind::Node}}},
  };
}

}  // namespace preflight::rules
