#include "sources/kube/live_state.hpp"

namespace preflight::kube {
namespace {

// Of one kind. A full lane is published at once, and its watch waits for that.
constexpr std::size_t kMostWaitingEvents = 256;

// Regrouping costs by the node, so under churn it gets at most a tenth of a core.
Clock::duration restAfter(rules::Kind kind, Clock::duration work) {
  using std::chrono::milliseconds;
  const bool regroups = kind == rules::Kind::Node || kind == rules::Kind::HostFacts;
  return std::clamp<Clock::duration>(9 * work, milliseconds(5), milliseconds(regroups ? 500 : 20));
}

}  // namespace

LiveState::LiveState(rules::StateBuilder builder)
    : builder_(std::move(builder)),
      snapshot_(builder_.snapshot()),
      publisher_([this](const std::stop_token& stop) { publishEvents(stop); }) {}

Snapshot LiveState::current() const {
  const std::lock_guard lock(snapshotMutex_);
  return snapshot_;
}

Snapshot LiveState::waitForChange(const Snapshot& seen, Clock::duration timeout, const std::stop_token& stop) const {
  std::unique_lock lock(snapshotMutex_);
  published_.wait_for(lock, stop, timeout, [&] { return snapshot_ != seen; });
  return snapshot_;
}

void LiveState::note(rules::Kind kind, View object, bool gone) {
  WatchEvent event{copyOf(object), gone};
  Queue& queue = queues_[indexOf(kind)];
  std::unique_lock lock(queuesMutex_);
  queuesChanged_.wait(lock, [&] { return queue.waiting.size() < kMostWaitingEvents; });
  queue.waiting[rules::StateBuilder::keyOf(kind, object)] = std::move(event);
  if (queue.waiting.size() == kMostWaitingEvents) queue.due = {};
  queuesChanged_.notify_all();
}

void LiveState::change(rules::Kind kind, const Edit& edit) {
  std::unique_lock lock(builderMutex_);
  released_.wait(lock, [&] { return !queues_[indexOf(kind)].held; });
  applyEvents(kind);
  dirty_ = edit(builder_) || dirty_;
}

Snapshot LiveState::publishNow() {
  const std::lock_guard lock(builderMutex_);
  return publish();
}

Snapshot LiveState::applyFreshRead(const std::set<rules::Kind>& kinds, const std::function<Edit()>& read) {
  const auto hold = [&](bool held) {
    const std::lock_guard lock(queuesMutex_);
    for (const auto kind : kinds) queues_[indexOf(kind)].held = held;
    queuesChanged_.notify_all();
  };
  std::unique_lock lock(builderMutex_);
  for (const auto kind : kinds) applyEvents(kind);
  hold(true);
  lock.unlock();
  const Edit edit = read();
  lock.lock();
  hold(false);
  released_.notify_all();
  dirty_ = edit(builder_) || dirty_;
  return publish();
}

void LiveState::applyEvents(rules::Kind kind) {
  std::map<std::string, WatchEvent> taken;
  {
    const std::lock_guard lock(queuesMutex_);
    Queue& queue = queues_[indexOf(kind)];
    if (queue.held || queue.waiting.empty()) return;
    taken.swap(queue.waiting);
    queuesChanged_.notify_all();
  }
  for (const auto& [key, event] : taken)
    dirty_ = (event.gone ? builder_.erase(kind, event.object) : builder_.put(kind, event.object)) || dirty_;
}

Snapshot LiveState::publish() {
  if (!std::exchange(dirty_, false)) return current();
  // Swapped, so that the old snapshot is freed outside the lock that readers take.
  Snapshot fresh = builder_.snapshot();
  const std::lock_guard readers(snapshotMutex_);
  snapshot_.swap(fresh);
  published_.notify_all();
  return snapshot_;
}

// The queue with events that is due first.
std::optional<rules::Kind> LiveState::nextQueue() const {
  std::optional<rules::Kind> next;
  for (const auto& kind : rules::kKinds) {
    const Queue& queue = queues_[indexOf(kind.id)];
    if (!queue.held && !queue.waiting.empty() && (!next || queue.due < queues_[indexOf(*next)].due)) next = kind.id;
  }
  return next;
}

void LiveState::publishEvents(const std::stop_token& stop) {
  std::unique_lock lock(queuesMutex_);
  while (queuesChanged_.wait(lock, stop, [&] { return nextQueue().has_value(); }) && !stop.stop_requested()) {
    const rules::Kind kind = *nextQueue();
    Queue& queue = queues_[indexOf(kind)];
    if (const auto due = queue.due; due > Clock::now()) {
      queuesChanged_.wait_until(lock, stop, due, [&] { return nextQueue() != kind || queue.due != due; });
      continue;
    }
    lock.unlock();
    const auto started = Clock::now();
    {
      const std::lock_guard building(builderMutex_);
      applyEvents(kind);
      publish();
    }
    lock.lock();
    if (queue.waiting.size() < kMostWaitingEvents) queue.due = Clock::now() + restAfter(kind, Clock::now() - started);
  }
}

}  // namespace preflight::kube
