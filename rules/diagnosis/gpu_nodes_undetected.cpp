#include "rules/engine/context.hpp"

namespace preflight::rules {
namespace {

void findNoDetectedNodes(const Context& context, Findings& findings) {
  const NodeSet nodes = context.allNodes();
  if (!context.policy().exists() || nodes.any([](const NodeProfile& node) { return node.detectedByNfd; })) return;
  // Pools that have scaled to zero have no node to detect.
  if (context.autoscales() && !nodes.any([](const NodeProfile& node) { return node.hasGpu() && !node.standIn; }))
    return;
  const bool scanned = nodes.any([](const NodeProfile& node) { return node.scannedByNfd; });
  findings.push_back({
      .path = "spec",
      .message = fmt::format(
          "no node has the label feature.node.kubernetes.io/pci-10de.present or its pci-0300_10de and "
          "pci-0302_10de forms, so the operator deploys nothing and may still report ready. {}",
          scanned
              ? "Node Feature Discovery has run: either there is no GPU yet, or it leaves the vendor out of its labels"
              : "Node Feature Discovery has not labelled any node"),
      .advice = scanned
                    ? "if a node has a GPU (lspci -d 10de:), add vendor to sources.pci.deviceLabelFields in the NFD "
                      "worker's config"
                    : "set nfd.enabled=true, and check that the NFD worker pods tolerate the GPU nodes' taints",
      .object = ObjectName::of(context.policy().object()),
  });
  for (const auto& [kernel, some] : nodes.byKernel()) {
    if (!contains(lowercase(kernel), "microsoft")) continue;
    findings.back().message = fmt::format(
        "{} runs under WSL2, which shows no NVIDIA device on the PCI bus, so the operator finds no GPU and deploys "
        "nothing",
        some.describe());
    findings.back().advice = "if nvidia-smi works there, set driver.enabled=false, and label the node: " +
                             shellCommand({"kubectl", "label", "node", some.firstNode().name,
                                           "feature.node.kubernetes.io/pci-10de.present=true"});
    return;
  }
  if (nodes.empty() || !nodes.all([](const NodeProfile& node) { return node.host().fact("gpuOnBus") == "no"; })) return;
  findings.back().message = "host facts show no NVIDIA GPU on any node's PCI bus, so the operator deploys nothing";
  findings.back().advice = "add a node with a GPU; in a virtual machine, pass the GPU through to it";
}

}  // namespace

Rule gpuNodesUndetected() {
  return {
      .id = "gpu-nodes-undetected",
      .summary = "The operator sees no GPU node",
      .severity = "warning",
      .details =
          "Runs in audit. The operator finds its nodes only by three PCI labels from Node Feature Discovery. This is "
          "expected while a GPU pool is scaled to zero.",
      .symptoms = {"NFDLabelsMissing", "ClusterPolicy is ready, but there are no nvidia pods"},
      .fix = "Run Node Feature Discovery on the GPU nodes, with the vendor among its PCI label fields.",
      .checks = {{{Subject::Stack}, findNoDetectedNodes, {Kind::Node}, {Kind::ClusterPolicy}}},
  };
}

}  // namespace preflight::rules
