#pragma once

#include "rules/remedy/standing.hpp"
#include "sources/kube/api.hpp"
#include "sources/kube/live_state.hpp"
#include "sources/registry/lookups.hpp"
#include "webhook/serve/metrics.hpp"

namespace preflight::serve {

// Judges the stored policies again whenever the cluster changes, from construction to destruction.
class DriftWatch {
 public:
  // Without an API there are no Events, only the gauge.
  DriftWatch(const rules::Configuration& configuration, const kube::LiveState& state, registry::Lookups* lookups,
             Metrics& metrics, kube::Api* api);

 private:
  struct Sighting {
    // How many times the finding has appeared, and how many of those an Event tells.
    int appearances = 0;
    int announced = 0;
    bool present = false;
  };

  void run(const std::stop_token& stop);
  rules::Findings judge(const kube::Snapshot& cluster);
  // False if an Event is still owed.
  bool report(const rules::ClusterState& cluster, const rules::Findings& findings, const std::stop_token& stop);
  bool announce(const std::string& name, View policy, const rules::Finding& finding, int count,
                const std::stop_token& stop);

  const rules::Configuration& configuration_;
  const kube::LiveState& state_;
  registry::Lookups* lookups_;
  Metrics& metrics_;
  kube::Api* api_;
  // The last judgement, and when nothing was last carried over into one.
  kube::Snapshot judged_;
  rules::Standing standing_;
  Clock::time_point judgedAfresh_;
  // By Event name.
  std::map<std::string, Sighting> sightings_;
  std::jthread thread_;
};

}  // namespace preflight::serve
