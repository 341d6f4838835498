#pragma once

#include <condition_variable>
#include <mutex>
#include <thread>

#include "rules/cluster/state.hpp"
#include "webhook/system/system.hpp"

namespace preflight::kube {

using Snapshot = std::shared_ptr<const rules::ClusterState>;

// The cluster as watches keep it. Readers take an immutable snapshot, and never wait for a watch.
class LiveState {
 public:
  explicit LiveState(rules::StateBuilder builder);

  Snapshot current() const;
  // The first snapshot after this one, or this one again after the time-out or a stop.
  Snapshot waitForChange(const Snapshot& seen, Clock::duration timeout, const std::stop_token& stop) const;

  // `edit` says whether it changed anything. Changes that come close together share one snapshot.
  void change(const std::function<bool(rules::StateBuilder&)>& edit);
  // Returns only once readers see every change so far.
  void publishNow();

 private:
  void publishChanges(const std::stop_token& stop);

  std::mutex builderMutex_;
  std::condition_variable_any changed_;
  rules::StateBuilder builder_;
  bool dirty_ = false;

  mutable std::mutex snapshotMutex_;
  mutable std::condition_variable_any published_;
  Snapshot snapshot_;
  std::jthread publisher_;
};

}  // namespace preflight::kube
