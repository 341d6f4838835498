#include "webhook/serve/gpu_watch.hpp"

#include <fmt/format.h>

#include "io/system/system.hpp"

namespace preflight::serve {

GpuWatch::GpuWatch(const rules::Configuration& configuration, const kube::LiveState& state, Metrics& metrics,
                   Notices* notices, Clock::duration patience)
    : configuration_(configuration),
      state_(state),
      metrics_(metrics),
      notices_(notices),
      patience_(patience),
      thread_([this](const std::stop_token& stop) { run(stop); }) {}

void GpuWatch::run(const std::stop_token& stop) {
  do {
    const kube::Snapshot cluster = state_.current();
    // Nodes that only went out of sight have not recovered.
    if (cluster->known(rules::Kind::Node)) report(*cluster);
    const bool owesEvent =
        notices_ != nullptr && !std::ranges::all_of(lacks_, [](const auto& entry) { return entry.second.announced; });
    state_.waitForChange(cluster, std::chrono::seconds(owesEvent ? 5 : 600), stop);
  } while (sleepFor(std::chrono::seconds(1), stop));
}

void GpuWatch::report(const rules::ClusterState& cluster) {
  const rules::Environment environment{configuration_, cluster, currentTime()};
  const rules::Context context(environment, View(), rules::Subject::Stack);
  Metrics::GpuNodes counts;
  std::map<std::string, Lack> lacks;
  for (const auto& [profile, members] : cluster.nodes().groups()) {
    if (!rules::shouldOfferGpus(*profile)) continue;
    const auto offers = rules::Offers::of(context, *profile);
    for (auto position = members.next(); position != rules::NodeBits::kNone; position = members.next(position + 1)) {
      const rules::Node& node = cluster.nodes().at(position);
      const rules::NodeState state = rules::stateOf(context, node, offers);
      ++counts.byState[state];
      if (state != rules::NodeState::MissingGpus) continue;
      counts.missing[node.name] = offers.missing();
      Lack& lack = lacks[node.name] = lacks_.contains(node.name) ? lacks_.at(node.name) : Lack{Clock::now()};
      if (!lack.announced && notices_ != nullptr && Clock::now() - lack.since >= patience_)
        lack.announced = announce(node.name, offers);
    }
  }
  lacks_ = std::move(lacks);
  metrics_.setGpuNodes(counts);
}

bool GpuWatch::announce(const std::string& node, const rules::Offers& offers) {
  const auto offered =
      offers.expected > offers.present ? fmt::format("{} of its {} GPUs", offers.present, *offers.expected) : "no GPU";
  // Every replica derives the same name, so the API server keeps the first Event and refuses the others. kubectl
  // describe finds a Node's Events by its name as their UID.
  return notices_->post(
      "gpu-preflight.gpus-not-offered." + stableHash(fmt::format("{} {}", node, offered)), "GpusMissing",
      {{"apiVersion", "v1"}, {"kind", "Node"}, {"name", node}, {"uid", node}},
      fmt::format("The node has offered {} for longer than a start or a driver upgrade takes. For the cause, run: {}",
                  offered, shellCommand({"gpu-preflight", "explain", "node/" + node})));
}

}  // namespace preflight::serve
