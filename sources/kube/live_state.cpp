#include "sources/kube/live_state.hpp"

namespace preflight::kube {
namespace {

// Of one kind. A full lane is published at once, and its watch waits for that.
constexpr std::size_t kMostWaitingNews = 256;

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
      publisher_([this](const std::stop_token& stop) { publishNews(stop); }) {}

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
  News news{copyOf(object), gone};
  Lane& lane = lanes_[indexOf(kind)];
  std::unique_lock lock(lanesMutex_);
  lanesChanged_.wait(lock, [&] { return lane.waiting.size() < kMostWaitingNews; });
  lane.waiting[rules::StateBuilder::keyOf(kind, object)] = std::move(news);
  if (lane.waiting.size() == kMostWaitingNews) lane.due = {};
  lanesChanged_.notify_all();
}

void LiveState::change(rules::Kind kind, const Edit& edit) {
  std::unique_lock lock(builderMutex_);
  released_.wait(lock, [&] { return !lanes_[indexOf(kind)].held; });
  applyNews(kind);
  dirty_ = edit(builder_) || dirty_;
}

Snapshot LiveState::publishNow() {
  const std::lock_guard lock(builderMutex_);
  return publish();
}

Snapshot LiveState::overtake(const std::set<rules::Kind>& kinds, const std::function<Edit()>& read) {
  const auto hold = [&](bool held) {
    const std::lock_guard lock(lanesMutex_);
    for (const auto kind : kinds) lanes_[indexOf(kind)].held = held;
    lanesChanged_.notify_all();
  };
  std::unique_lock lock(builderMutex_);
  for (const auto kind : kinds) applyNews(kind);
  hold(true);
  lock.unlock();
  const Edit edit = read();
  lock.lock();
  hold(false);
  released_.notify_all();
  dirty_ = edit(builder_) || dirty_;
  return publish();
}

void LiveState::applyNews(rules::Kind kind) {
  std::map<std::string, News> taken;
  {
    const std::lock_guard lock(lanesMutex_);
    Lane& lane = lanes_[indexOf(kind)];
    if (lane.held || lane.waiting.empty()) return;
    taken.swap(lane.waiting);
    lanesChanged_.notify_all();
  }
  for (const auto& [key, news] : taken)
    dirty_ = (news.gone ? builder_.erase(kind, news.object) : builder_.put(kind, news.object)) || dirty_;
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

// The lane with news that is due first.
std::optional<rules::Kind> LiveState::nextLane() const {
  std::optional<rules::Kind> next;
  for (const auto& kind : rules::kKinds) {
    const Lane& lane = lanes_[indexOf(kind.id)];
    if (!lane.held && !lane.waiting.empty() && (!next || lane.due < lanes_[indexOf(*next)].due)) next = kind.id;
  }
  return next;
}

void LiveState::publishNews(const std::stop_token& stop) {
  std::unique_lock lock(lanesMutex_);
  while (lanesChanged_.wait(lock, stop, [&] { return nextLane().has_value(); }) && !stop.stop_requested()) {
    const rules::Kind kind = *nextLane();
    Lane& lane = lanes_[indexOf(kind)];
    if (const auto due = lane.due; due > Clock::now()) {
      lanesChanged_.wait_until(lock, stop, due, [&] { return nextLane() != kind || lane.due != due; });
      continue;
    }
    lock.unlock();
    const auto started = Clock::now();
    {
      const std::lock_guard building(builderMutex_);
      applyNews(kind);
      publish();
    }
    lock.lock();
    if (lane.waiting.size() < kMostWaitingNews) lane.due = Clock::now() + restAfter(kind, Clock::now() - started);
  }
}

}  // namespace preflight::kube
