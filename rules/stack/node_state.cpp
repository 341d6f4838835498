#include "rules/stack/node_state.hpp"

#include "rules/engine/waivers.hpp"

namespace preflight::rules {

bool shouldOfferGpus(const NodeProfile& node) {
  return !node.standIn && (node.allocatableGpu || (node.hasGpu() && node.wants(kDevicePlugin)));
}

NodeState stateOf(const Context& context, const Node& node, const Offers& offers) {
  const bool whole = offers.missing() == 0 || node.profile->sharedByScheduler;
  if ((!whole || !node.ready) && waives(node, "gpus-not-offered")) return NodeState::Waived;
  if (node.cordoned) return NodeState::Cordoned;
  if (!node.ready) return NodeState::NotReady;
  if (whole) return NodeState::Ready;
  // The DRA driver offers its GPUs in ResourceSlices, of which a Node shows nothing.
  const NodeProfile& profile = *node.profile;
  const bool showsDra =
      !context.objects(Kind::GpuCluster).empty() || context.find(Kind::DeviceClass, "", "gpu.nvidia.com").present();
  // The operator labels a node for its plugin even while that is off.
  const bool runsPlugin = !profile.capacity.empty() ||
                          (context.policy().on("devicePlugin") && profile.deployLabel(kDevicePlugin) == "true");
  const bool mayHideDra =
      !context.known(Kind::DeviceClass) && profile.allocatable.empty() && profile.kubernetes >= Version(1, 34);
  const bool mayUseDra = !runsPlugin && (showsDra || mayHideDra);
  return mayUseDra && offers.present == 0 ? NodeState::Unknown : NodeState::MissingGpus;
}

bool waives(const Node& node, std::string_view rule) {
  return !node.waivers.empty() && waiversIn(Json{{kIgnoreAnnotation, node.waivers}}).contains(rule);
}

}  // namespace preflight::rules
