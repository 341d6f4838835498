#pragma once

#include "sources/kube/api.hpp"

// Facts travel as a pod's termination message. Only the pod's own kubelet can write that, so no node can speak for
// another.
namespace preflight::kube {

inline constexpr std::string_view kProbeContainer = "probe";

// The HostFacts that a pod's container left when it last ended, if they are of the pod's own node. Else null.
Json reportOf(View pod);
// The same, only while they hold: the container runs again and would end on any change, or it ended within the minute.
Json freshReportOf(View pod, Time now);
// It has started again so lately, after so long, that it may be about to take its report back.
bool isCatchingUp(View pod, Time now);

// The pods of the chart's DaemonSet.
struct ProbePods {
  std::string ns;
  // The value of their label gpu-preflight/probe.
  std::string name;

  http::Call prepare(const Api& api, const std::stop_token& stop) const;
};

// Turns a watch of those pods into events for HostFacts. Not thread-safe.
class ProbeSieve {
 public:
  struct WatchEvent {
    // Of facts that are gone, only the name.
    Json document;
    bool gone = false;
  };

  // Nothing if the pod has no say, as an old one has once its successor has reported.
  std::optional<WatchEvent> sift(View pod, bool deleted, Time now);
  void clear() { speakers_.clear(); }

 private:
  // The pod's name, by node.
  std::map<std::string, std::string> speakers_;
};

}  // namespace preflight::kube
