#include <cmath>

#include "rules/objects/validation.hpp"
#include "rules/stack/coming_offers.hpp"
#include "rules/stack/placement.hpp"

namespace preflight::rules {
namespace {

// What is wrong with one container's request whatever the nodes are, and its fix. Empty if nothing is.
std::pair<std::string, std::string> faultOfRequest(View resources, const std::string& name) {
  const View limit = resources["limits"][name];
  const auto amount = quantityOf(limit.present() ? limit : resources["requests"][name]);
  if (amount && *amount != std::floor(*amount))
    return {fmt::format("it asks for {} {}, and the API server takes only whole numbers of it", *amount, clip(name)),
            "ask for 1; to share a GPU, turn on time-slicing or MIG in the device plugin"};
  if (const View request = resources["requests"][name];
      amount && request.present() && quantityOf(request) && (!limit.present() || quantityOf(request) != amount))
    return {fmt::format("it requests {} without an equal limit, which the API server refuses", clip(name)),
            "write it under limits alone"};
  return {};
}

void findInvalidRequests(const Context& context, Findings& findings) {
  const auto [pod, path] = podTemplateOf(context.object());
  for (const auto& [container, place] : containersOf(pod["spec"])) {
    Amounts names = amountsOf(container.at("resources.limits"));
    names.merge(amountsOf(container.at("resources.requests")));
    for (const auto& [name, amount] : names) {
      auto [message, advice] = faultOfRequest(container["resources"], name);
      if (message.empty()) continue;
      findings.push_back(
          {.severity = errorIf(!context.behindApiServer()),
           .path = fmt::format("{}.{}.resources.{}.{}", path, place,
                               container.at("resources.limits")[name].present() ? "limits" : "requests", name),
           .subject = name,
           .message = std::move(message),
           .advice = std::move(advice),
           .strict = true});
    }
  }
}

void findMisspeltResources(const Context& context, Findings& findings) {
  const auto [pod, path] = podTemplateOf(context.object());
  for (const auto& [name, amount] : requestsOf(pod["spec"])) {
    const auto meant = meantResource(context.catalog(), name);
    if (!meant || context.allNodes().any(
                      [&, &resource = name](const NodeProfile& node) { return node.allocatable.contains(resource); }))
      continue;
    findings.push_back({.severity = errorIf(!context.behindApiServer() && context.known(Kind::Node)),
                        .path = fmt::format("{}.{}", path, fieldOfRequest(pod["spec"], name)),
                        .subject = name,
                        .message = fmt::format(
                            "its pods would stay Pending, as NVIDIA's device plugin offers no resource {}", clip(name)),
                        .advice = "ask for " + *meant,
                        .strict = context.known(Kind::Node)});
  }
}

void findSeveralShares(const Context& context, Findings& findings) {
  if (!context.allNodes().any([](const NodeProfile& node) { return node.replicas > 1; })) return;
  const auto [pod, path] = podTemplateOf(context.object());
  for (const auto& [container, place] : containersOf(pod["spec"])) {
    for (const auto& [name, amount] : amountsOf(container.at("resources.limits"))) {
      if (amount < 2 || !isPluginResource(name) || isForSharingScheduler(context.catalog(), pod["spec"])) continue;
      const Placement placement = Placement::of(context, pod["spec"]);
      const ComingOffers coming = ComingOffers::of(context);
      const auto refuses = [&](const NodeProfile& node) {
        return node.replicas > 1 &&
               (node.sharing == "mps" || coming.oneShareEach || refusesSeveralShares(context, node));
      };
      if (placement.obstacle || !placement.pools.empty() || !placement.nodes.all(refuses)) continue;
      findings.push_back({.path = fmt::format("{}.{}.resources.limits.{}", path, place, name),
                          .subject = name,
                          .message = fmt::format("it asks for {} shares of {}, and the device plugin on {} gives a "
                                                 "container only one, so the kubelet would reject the pod",
                                                 amount, clip(name), placement.nodes.describe()),
                          .advice = "ask for 1",
                          .nodes = placement.nodes.affected()});
    }
  }
}

}  // namespace

Rule gpuRequestInvalid() {
  return {
      .id = "gpu-request-invalid",
      .summary = "A workload asks for GPUs in a way that no node could meet",
      .severity = "error in check; in the webhook a warning, which strict mode denies; a warning for several shares",
      .details =
          "It asks for a fraction of a GPU, for a request without an equal limit, for a misspelt resource, or for "
          "several shares where the device plugin hands out only one, as it does by default under MPS.",
      .symptoms = {"Invalid value: \"250m\": must be an integer", "Insufficient nvidia.com/gpus",
                   "maximum request size for shared resources is 1"},
      .fix = "Ask for a whole number of nvidia.com/gpu under limits.",
      .checks = {{{Subject::Workload}, findInvalidRequests},
                 {{Subject::Workload}, findMisspeltResources, {}, {Kind::Node}},
                 {{Subject::Workload},
                  findSeveralShares,
                  {Kind::Node},
                  {},
                  {Kind::ClusterPolicy, Kind::ConfigMap, Kind::DaemonSet}}},
  };
}

}  // namespace preflight::rules
