#include "rules/engine/context.hpp"
#include "rules/predict/driver.hpp"

namespace preflight::rules {
namespace {

void findUncoveredNodes(const Context& context, Findings& findings) {
  const bool dra = context.subject() == Subject::GpuCluster;
  if (!dra && (!context.policy().usesDriverResource() || !context.policy().on("driver"))) return;
  NodeSet left = context.targets(dra ? kDraDriver : kDriver).where([](const NodeProfile& node) {
    // Until NFD has run, a node that only its facts show lacks the labels that selectors name.
    return (node.scannedByNfd || !node.host().probed) && !node.showsHostStack() && !node.allocatableGpu &&
           !node.driverVersionLabel && !node.closedSystem && node.wants(kDriver) && !node.standIn;
  });
  if (left.empty() || left.guessed()) return;
  const Objects& drivers = context.objects(Kind::NvidiaDriver);
  // Helm creates the NVIDIADrivers a moment after this object.
  if (!context.known(Kind::NvidiaDriver) ||
      (drivers.empty() && context.behindApiServer() && !context.runningObject().present()))
    return;
  for (const auto& [key, driver] : drivers) {
    const View selector = driver.view().at("spec.nodeSelector");
    if (driver.view().at("spec.driverType").str() != "vgpu-host-manager")
      left = left.selectedBy(Selector::ofLabels(selector).negated());
  }
  if (left.empty()) return;
  findings.push_back({
      .path = dra ? "spec" : "spec.driver.useNvidiaDriverCRD",
      .message = fmt::format("no NVIDIADriver selects {}, and nothing there shows a driver of the host's; the "
                             "operator's pods would wait in Init forever",
                             left.describe()),
      .advice = "add an NVIDIADriver that selects those nodes, or install the driver on their hosts",
      .nodes = left.affected(),
  });
}

}  // namespace

Rule driverNodesUncovered() {
  return {
      .id = "driver-nodes-uncovered",
      .summary = "No NVIDIADriver selects a GPU node",
      .severity = "warning",
      .details =
          "The driver is left to NVIDIADrivers, by the policy or by a GPUCluster. A host driver that no Node field "
          "shows would serve as well.",
      .symptoms = {"driver-validation waits on some nodes, which have no driver pod"},
      .fix = "Select those nodes with an NVIDIADriver.",
      .checks =
          {{{Subject::ClusterPolicy, Subject::GpuCluster}, findUncoveredNodes, {Kind::Node}, {Kind::NvidiaDriver}}},
  };
}

}  // namespace preflight::rules
