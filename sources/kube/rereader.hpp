#pragma once

#include "sources/kube/api.hpp"
#include "sources/kube/live_state.hpp"
#include "sources/kube/probe_pods.hpp"

namespace preflight::kube {

// One cluster-scoped object, or with no name all of a kind.
struct Target {
  rules::Kind kind;
  std::string name;
  auto operator<=>(const Target&) const = default;
};
using Targets = std::set<Target>;

// Gives the objects as they are now, or throws. It must give up when told to stop.
using Fetch = std::function<std::vector<Json>(const Target&, const std::stop_token&)>;
Fetch fetchFrom(Api& api, ProbePods probes);

// Reads objects again, ahead of their watches. Callers share reads, and however many there are, the API server gets
// ten requests a second after a burst of forty.
class Rereader {
 public:
  struct FreshRead {
    Clock::time_point began;
    Targets tried;
    // Those that the snapshot has as they were when it began, or later.
    Targets read;
    Snapshot cluster;
  };

  Rereader(LiveState& state, Fetch fetch);

  // A reading that began after `since` and tried all these, or null at the deadline.
  std::shared_ptr<const FreshRead> read(const Targets& targets, Clock::time_point since, Clock::time_point deadline);
  // Whether a read would have to wait for its turn.
  bool rationed() const;

 private:
  void run(const std::stop_token& stop);
  LiveState::Edit fetchAll(FreshRead& reading, const std::stop_token& stop) const;

  LiveState& state_;
  const Fetch fetch_;
  mutable std::mutex mutex_;
  std::condition_variable_any changed_;
  Targets wanted_;
  // The one under way, without its results.
  FreshRead begun_;
  std::shared_ptr<const FreshRead> last_ = std::make_shared<const FreshRead>();
  Clock::time_point nextTurn_;
  std::jthread thread_;
};

}  // namespace preflight::kube
