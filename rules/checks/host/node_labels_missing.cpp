#include "rules/engine/context.hpp"
#include "rules/predict/driver.hpp"

namespace preflight::rules {
namespace {

void findHiddenGpuNodes(const Context& context, Findings& findings) {
  const NodeSet hidden = context.allNodes().where([](const NodeProfile& node) {
    return node.gpu && node.isLinux && node.hiddenFromOperator() && node.host().fact("gpuOnBus") != "no";
  });
  if (hidden.empty()) return;
  const bool othersFound = context.allNodes().any([](const NodeProfile& node) { return node.detectedByNfd; });
  findings.push_back({
      .path = "spec",
      .subject = "pci",
      .message = fmt::format(
          "Node Feature Discovery has not given {} the label feature.node.kubernetes.io/pci-10de.present, by which the "
          "operator finds GPUs; it would deploy nothing there, and would reset an nvidia.com/gpu.present set by hand",
          hidden.describe()),
      .advice = othersFound ? "other nodes have that label, so see whether lspci -d 10de: shows a GPU there"
                            : "if lspci -d 10de: shows a GPU there, add vendor to sources.pci.deviceLabelFields in the "
                              "NFD worker's config",
      .nodes = hidden.affected(),
  });
}

void findMissingSystemLabels(const Context& context, Findings& findings) {
  const bool resource = context.subject() == Subject::NvidiaDriver;
  const auto& request = DriverRequest::of(context);
  const bool stopsAll = !resource && context.release().has(Trait::NeedsOsLabels);
  if (!stopsAll && (!request || request->byDigest())) return;
  const auto lacking = [&](const NodeProfile& node) -> std::string_view {
    if (!node.detectedByNfd || node.works() || node.standIn) return {};
    if (!node.osIdLabel) return "system-os_release.ID";
    if (!node.osVersionLabel) return "system-os_release.VERSION_ID";
    const bool byMajor =
        resource && context.release().has(Trait::OwnsNodesByLabel) && taggedOs(node.os, context.release()) != node.os;
    if (byMajor && !node.osMajorLabel) return "system-os_release.VERSION_ID.major";
    return request && request->precompiled && !node.kernelLabel ? "kernel-version.full" : "";
  };
  for (const auto& [label, nodes] : (resource ? request->targets : context.gpuNodes()).by(lacking)) {
    findings.push_back({
        .path = "spec",
        .subject = label,
        .message = fmt::format(
            "the label feature.node.kubernetes.io/{} is missing on {}; until it is there, {}", label, nodes.describe(),
            resource
                ? "no driver pod would be made for it, while the status says ready"
                : (stopsAll ? "the operator may deploy nothing at all" : "the driver's image name may be incomplete")),
        .advice = "let the NFD worker run there with its system and kernel sources on; a system whose /etc/os-release "
                  "lacks the field needs the label set by hand",
        .nodes = nodes.affected(),
    });
  }
}

}  // namespace

Rule nodeLabelsMissing() {
  return {
      .id = "node-labels-missing",
      .summary = "A GPU node lacks a label that the operator reads",
      .severity = "warning",
      .details =
          "The operator finds GPUs, and the OS and kernel, only through Node Feature Discovery's labels. Nodes that "
          "NFD has not looked at yet are left alone.",
      .symptoms = {"failed to retrieve GPU node OS info", "unable to retrieve OS version from label"},
      .fix = "Let Node Feature Discovery write the label.",
      .checks = {{{Subject::ClusterPolicy, Subject::GpuCluster}, findHiddenGpuNodes, {Kind::Node}},
                 {{Subject::ClusterPolicy, Subject::NvidiaDriver},
                  findMissingSystemLabels,
                  {Kind::Node},
                  {},
                  {Kind::NvidiaDriver}}},
  };
}

}  // namespace preflight::rules
