#include "rules/diagnosis/fleet.hpp"

#include <fmt/format.h>

namespace preflight::rules {
namespace {

// "NVIDIA-A100-SXM4-80GB-MIG-1g.10gb" gives "A100 SXM4 80GB".
std::string modelOf(const Node& node) {
  const NodeProfile& profile = *node.profile;
  if (profile.gpuProduct.empty())
    return profile.instance != nullptr ? profile.instance->model
                                       : std::string(node.label("cloud.google.com/gke-accelerator").value_or(""));
  std::string model = profile.gpuProduct.substr(0, profile.gpuProduct.find("-MIG-"));
  for (const auto* word : {"NVIDIA-", "Tesla-", "-SHARED"}) model = replaceAll(std::move(model), word, "");
  return replaceAll(std::move(model), "-", " ");
}

// The layout, "mixed" where only the resources show one, or empty for whole GPUs.
std::string migLayoutOf(const Node& node) {
  const NodeProfile& profile = *node.profile;
  if (!isOneOf(profile.migConfig, {"", "all-disabled"})) return profile.migConfig;
  if (const auto at = profile.gpuProduct.find("-MIG-"); at != std::string::npos)
    return replaceAll(profile.gpuProduct.substr(at + 5), "-SHARED", "");
  const auto isSlice = [](const auto& entry) { return entry.first.starts_with("nvidia.com/mig-") && entry.second > 0; };
  return std::ranges::any_of(profile.allocatable, isSlice)
             ? "mixed"
             : std::string(node.label("cloud.google.com/gke-gpu-partition-size").value_or(""));
}

std::string sharingOf(const NodeProfile& node, const std::string& migLayout) {
  Strings ways;
  if (!migLayout.empty()) ways.push_back("MIG " + migLayout);
  if (node.replicas > 1)
    ways.push_back(fmt::format("{} shares{}", node.replicas, node.sharing == "mps" ? " (MPS)" : ""));
  if (node.sharedByScheduler) ways.emplace_back("by a scheduler");
  return join(ways);
}

}  // namespace

std::string NodeStatus::describeState() const {
  if (state == NodeState::NotReady) return "the node is NotReady";
  if (state != NodeState::MissingGpus) return std::string(toString(state));
  if (!expected || *expected <= present) return "its GPUs are missing";
  const auto missing = static_cast<std::size_t>(*expected - present);
  return fmt::format("{} {} missing", counted(missing, cutUp ? "MIG device" : "GPU"), missing == 1 ? "is" : "are");
}

std::string NodeStatus::predicate() const {
  const auto offered = expected && *expected > present ? fmt::format("{} of its {} GPUs", present, *expected)
                                                       : counted(static_cast<std::size_t>(present), "GPU");
  if (state == NodeState::MissingGpus) return "offers " + offered;
  if (state == NodeState::Unknown) return "could not be judged";
  return fmt::format("is {}, and offers {}", replaceAll(std::string(toString(state)), "-", " "), offered);
}

std::vector<GpuUser> gpuUsersOf(const Observations& seen) {
  std::vector<GpuUser> users;
  for (const auto& [name, pod] : seen.pods) {
    if (pod.completed || !pod.failure.empty()) continue;
    if (Amounts requests = requestsOf(pod.spec()); totalOf(requests) > 0)
      users.push_back({name, pod.node, std::move(requests)});
  }
  return users;
}

std::vector<NodeStatus> statusOfNodes(const Scene& scene, const std::vector<GpuUser>& users) {
  std::map<std::string_view, std::int64_t> used;
  for (const auto& user : users) {
    for (const auto& [resource, amount] : user.requests) used[user.node] += isPluginResource(resource) ? amount : 0;
  }
  std::set<std::string_view> failing;
  for (const auto& fault : scene.faults) {
    if (fault.severity == Severity::Error) failing.insert(fault.node);
  }
  std::vector<NodeStatus> nodes;
  for (const auto& [name, observed] : scene.seen.nodes) {
    const Node* node = scene.context.node(name);
    const auto slices = scene.seen.draDevices.find(name);
    const bool byDra = slices != scene.seen.draDevices.end();
    if (node == nullptr || !(byDra || shouldOfferGpus(*node->profile))) continue;
    const NodeProfile& profile = *node->profile;
    const Offers offers =
        byDra && !profile.allocatableGpu ? Offers{slices->second, slices->second} : Offers::of(scene.context, profile);
    NodeStatus& status = nodes.emplace_back(
        NodeStatus{name, std::string(poolOf(scene.context.catalog(), *node)), modelOf(*node), profile.driverVersion,
                   profile.os.tag(), sharingOf(profile, migLayoutOf(*node)), offers.expected, offers.present});
    status.state = stateOf(scene.context, *node, offers);
    if (status.state == NodeState::Ready && failing.contains(name)) status.state = NodeState::Failing;
    if (status.state != NodeState::Cordoned && !failing.contains(name) && scene.startingNodes.contains(name))
      status.state = NodeState::Starting;
    status.cutUp = !migLayoutOf(*node).empty();
    status.byClaims = byDra;
    status.presentKnown = offers.present > 0 || (status.state != NodeState::Unknown && !profile.sharedByScheduler);
    // HAMi offers shares under the plugin's name, and no label says how many of each GPU.
    if (profile.sharedByScheduler && offers.present > profile.countedDevices && profile.countedDevices > 0)
      status.expected = status.present = profile.countedDevices;
    status.units = totalOf(profile.allocatable);
    // A claim does not say in the pod how many GPUs it holds, and a sharing scheduler counts in its own units.
    if (!scene.seen.hasAllPods || byDra || profile.sharedByScheduler || !status.presentKnown) continue;
    status.used = used[name];
    status.free =
        node->ready && !node->cordoned ? std::max<std::int64_t>(totalOf(profile.allocatable) - used[name], 0) : 0;
  }
  return nodes;
}

}  // namespace preflight::rules
