#pragma once

#include <thread>

#include "sources/kube/live_state.hpp"
#include "webhook/serve/metrics.hpp"
#include "webhook/serve/notices.hpp"

namespace preflight::serve {

// Reports which GPU nodes lack GPUs whenever the cluster changes, from construction to destruction.
class GpuWatch {
 public:
  // Without notices there are no Events, only the metrics.
  GpuWatch(const rules::Configuration& configuration, const kube::LiveState& state, Metrics& metrics, Notices* notices,
           Clock::duration patience);

 private:
  struct Lack {
    Clock::time_point since;
    bool announced = false;
  };

  void run(const std::stop_token& stop);
  void report(const rules::ClusterState& cluster);
  // False if the Event is still owed.
  bool announce(const std::string& node, const rules::Offers& offers);

  const rules::Configuration& configuration_;
  const kube::LiveState& state_;
  Metrics& metrics_;
  Notices* notices_;
  Clock::duration patience_;
  // By node.
  std::map<std::string, Lack> lacks_;
  std::jthread thread_;
};

}  // namespace preflight::serve
