#include "sources/kube/probe_pods.hpp"

#include "rules/base/host_format.hpp"

namespace preflight::kube {
namespace {

// A reading takes some milliseconds, and the kubelet notices its end within a second or two.
constexpr std::chrono::seconds kCatchingUp{5};

View probeStatusOf(View pod) {
  return pod.at("status.containerStatuses").named(kProbeContainer);
}

View lastEndOf(View pod) {
  const View now = probeStatusOf(pod).at("state.terminated");
  return now.present() ? now : probeStatusOf(pod).at("lastState.terminated");
}

// A node's clock may be ahead of ours, too.
bool isWithin(View timestamp, std::chrono::seconds span, Time now) {
  const auto time = parseTime(timestamp.str());
  return time && std::chrono::abs(now - *time) <= span;
}

// The control plane takes Ready from the pods of a node that has fallen silent.
bool isWatching(View pod) {
  const auto isReady = [](View condition) {
    return condition["type"].str() == "Ready" && condition["status"].str() == "True";
  };
  return probeStatusOf(pod).at("state.running").present() && !pod.at("metadata.deletionTimestamp").present() &&
         std::ranges::any_of(pod.at("status.conditions").items(), isReady);
}

}  // namespace

Json reportOf(View pod) {
  if (lastEndOf(pod)["exitCode"].integer() != 0) return nullptr;
  Json document = manifest::parseJsonOrNull(lastEndOf(pod)["message"].str());
  const auto node = pod.at("spec.nodeName").str();
  const bool own =
      rules::kindOf(document) == rules::Kind::HostFacts && !node.empty() && rules::nameOf(document) == node;
  return own ? document : Json();
}

Json freshReportOf(View pod, Time now) {
  return isWatching(pod) || isWithin(lastEndOf(pod)["finishedAt"], host_format::kLifetime, now) ? reportOf(pod)
                                                                                                : Json();
}

bool isCatchingUp(View pod, Time now) {
  return isWithin(probeStatusOf(pod).at("state.running.startedAt"), kCatchingUp, now) &&
         !isWithin(lastEndOf(pod)["finishedAt"], host_format::kLifetime, now);
}

http::Call ProbePods::prepare(const Api& api, const std::stop_token& stop) const {
  http::Call call = api.prepare(collectionPath(rules::Kind::Pod, ns), stop);
  call.url.with("labelSelector", "gpu-preflight/probe=" + name);
  return call;
}

std::optional<ProbeSieve::WatchEvent> ProbeSieve::sift(View pod, bool deleted, Time now) {
  const std::string node(pod.at("spec.nodeName").str());
  if (Json document = deleted ? Json() : freshReportOf(pod, now); !document.is_null()) {
    speakers_[node] = rules::nameOf(pod);
    return WatchEvent{std::move(document)};
  }
  const auto speaker = speakers_.find(node);
  if (node.empty() || (speaker != speakers_.end() && speaker->second != rules::nameOf(pod))) return std::nullopt;
  speakers_.erase(node);
  return WatchEvent{nested("metadata.name", node), true};
}

}  // namespace preflight::kube
