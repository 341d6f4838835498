#pragma once

#include <condition_variable>
#include <mutex>
#include <thread>

#include "io/system/system.hpp"
#include "rules/cluster/state.hpp"

namespace preflight::kube {

using Snapshot = std::shared_ptr<const rules::ClusterState>;

// The cluster as watches keep it. Readers take an immutable snapshot, and never wait for a watch.
class LiveState {
 public:
  // Says whether it changed anything.
  using Edit = std::function<bool(rules::StateBuilder&)>;

  explicit LiveState(rules::StateBuilder builder);

  Snapshot current() const;
  // The first snapshot after this one, or this one again after the time-out or a stop.
  Snapshot waitForChange(const Snapshot& seen, Clock::duration timeout, const std::stop_token& stop) const;

  // A watch event for one object. Each kind is published at its own pace, so a busy one holds up no other.
  void note(rules::Kind kind, View object, bool gone);
  // Comes after all events of that kind so far. Readers see it with the next snapshot.
  void change(rules::Kind kind, const Edit& edit);
  // Returns only once readers see every change() so far.
  Snapshot publishNow();

  // Puts what `read` finds ahead of a watch that may lag, and gives a snapshot with it. Events of these kinds wait
  // meanwhile: they may be newer, and must then have the last word. One caller at a time, and `read` must not throw.
  Snapshot applyFreshRead(const std::set<rules::Kind>& kinds, const std::function<Edit()>& read);

 private:
  struct WatchEvent {
    Json object;
    bool gone = false;
  };
  struct Queue {
    // By key.
    std::map<std::string, WatchEvent> waiting;
    Clock::time_point due;
    // Written under both builderMutex_ and lanesMutex_.
    bool held = false;
  };

  void publishEvents(const std::stop_token& stop);
  std::optional<rules::Kind> nextQueue() const;
  // These two need builderMutex_.
  void applyEvents(rules::Kind kind);
  Snapshot publish();

  // Taken before either of the others.
  std::mutex builderMutex_;
  std::condition_variable released_;
  rules::StateBuilder builder_;
  bool dirty_ = false;

  std::mutex queuesMutex_;
  std::condition_variable_any queuesChanged_;
  std::array<Queue, rules::kKinds.size()> queues_;

  mutable std::mutex snapshotMutex_;
  mutable std::condition_variable_any published_;
  Snapshot snapshot_;
  std::jthread publisher_;
};

}  // namespace preflight::kube
