#include "rules/predict/toolkit_paths.hpp"

namespace preflight::rules {
namespace {

void findWorkloadWithoutClass(const Context& context, Findings& findings) {
  const Policy& policy = context.policy();
  const PodTemplate workload = podTemplateOf(context.object());
  if (!policy.exists() || policy.on("cdi") || !asksForGpu(workload.pod["spec"]) ||
      !workload.pod.at("spec.runtimeClassName").str().empty())
    return;
  const NodeSet nodes = context.gpuNodes()
                            .where([&](const NodeProfile& node) {
                              return layoutOf(context.catalog(), node).detectsToolkit && node.defaultRuntime.empty();
                            })
                            .selectedBy(Selector::ofPod(workload.pod["spec"]));
  if (nodes.empty()) return;
  findings.push_back({
      .path = fmt::format("{}.runtimeClassName", workload.path),
      .message =
          fmt::format("{} keeps runc as the default runtime on {} and the ClusterPolicy has CDI off, so without a "
                      "RuntimeClass the pod would start and see no GPU",
                      nodes.first().distribution, nodes.describe()),
      .advice = fmt::format("set runtimeClassName: {}", clip(policy.runtimeClass())),
      .nodes = nodes.affected(),
  });
}

}  // namespace

Rule runtimeClassUnset() {
  return {
      .id = "runtime-class-unset",
      .summary = "A GPU workload on k3s or RKE2 names no RuntimeClass",
      .severity = "warning",
      .details =
          "Both rewrite containerd's config at each start, so the toolkit cannot make nvidia the default. The rule is "
          "silent with CDI on, or where the node was started with --default-runtime.",
      .symptoms = {"nvidia-smi: executable file not found in $PATH",
                   "CUDA driver version is insufficient for CUDA runtime version"},
      .fix = "Set runtimeClassName: nvidia.",
      .checks = {{{Subject::Workload}, findWorkloadWithoutClass, {Kind::Node}, {Kind::ClusterPolicy}}},
  };
}

}  // namespace preflight::rules
