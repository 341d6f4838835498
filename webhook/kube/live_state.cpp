#include "webhook/kube/live_state.hpp"

namespace preflight::kube {

LiveState::LiveState(rules::StateBuilder builder)
    : builder_(std::move(builder)),
      snapshot_(builder_.snapshot()),
      publisher_([this](const std::stop_token& stop) { publishChanges(stop); }) {}

Snapshot LiveState::current() const {
  const std::lock_guard lock(snapshotMutex_);
  return snapshot_;
}

Snapshot LiveState::waitForChange(const Snapshot& seen, Clock::duration timeout, const std::stop_token& stop) const {
  std::unique_lock lock(snapshotMutex_);
  published_.wait_for(lock, stop, timeout, [&] { return snapshot_ != seen; });
  return snapshot_;
}

void LiveState::change(const std::function<bool(rules::StateBuilder&)>& edit) {
  const std::lock_guard lock(builderMutex_);
  if (edit(builder_) && !std::exchange(dirty_, true)) changed_.notify_one();
}

void LiveState::publishNow() {
  const std::lock_guard lock(builderMutex_);
  if (!std::exchange(dirty_, false)) return;
  // Swapped, so that the old snapshot is freed outside the lock that readers take.
  Snapshot fresh = builder_.snapshot();
  const std::lock_guard readers(snapshotMutex_);
  snapshot_.swap(fresh);
  published_.notify_all();
}

void LiveState::publishChanges(const std::stop_token& stop) {
  while (!stop.stop_requested()) {
    {
      std::unique_lock lock(builderMutex_);
      if (!changed_.wait(lock, stop, [&] { return dirty_; })) return;
    }
    const auto started = Clock::now();
    publishNow();
    // Regrouping costs by the node, so under churn it gets at most a tenth of a core.
    sleepFor(std::clamp<Clock::duration>(9 * (Clock::now() - started), std::chrono::milliseconds(5),
                                         std::chrono::milliseconds(500)),
             stop);
  }
}

}  // namespace preflight::kube
