#include "sources/kube/rereader.hpp"

#include <future>

#include "io/system/log.hpp"

namespace preflight::kube {
namespace {

constexpr std::chrono::milliseconds kTimePerRequest{100};
constexpr int kBurstOfRequests = 40;
// Callers share a reading up to this size.
constexpr std::size_t kMostTargets = 16;
constexpr std::size_t kMostObjectsRead = 1000;
constexpr std::chrono::milliseconds kReadTime{2500};
constexpr std::chrono::seconds kReviewsLast{4};

bool replaceTarget(rules::StateBuilder& builder, const Target& target, const std::vector<Json>& objects) {
  bool changed = false;
  std::set<std::string> keys;
  for (const auto& object : objects) {
    keys.insert(rules::StateBuilder::keyOf(target.kind, object));
    changed = builder.put(target.kind, object) || changed;
  }
  if (target.name.empty()) return builder.keepOnly(target.kind, keys) || changed;
  return objects.empty() ? builder.erase(target.kind, nested("metadata.name", target.name)) : changed;
}

// Facts grow old without an event, so this is where their age is settled before a denial.
std::vector<Json> fetchReports(Api& api, http::Call call, const std::string& node) {
  if (!node.empty()) call.url.with("fieldSelector", "spec.nodeName=" + node);
  std::vector<Json> documents;
  api.list(call, [&](View pod) {
    if (documents.size() == kMostObjectsRead) throw std::runtime_error("there are too many to read within a review");
    if (isCatchingUp(pod, currentTime())) throw std::runtime_error("a probe has only just started again");
    if (Json document = freshReportOf(pod, currentTime()); !document.is_null())
      documents.push_back(std::move(document));
  });
  return documents;
}

}  // namespace

Fetch fetchFrom(Api& api, ProbePods probes) {
  return [&api, pods = std::move(probes)](const Target& target, const std::stop_token& stop) {
    if (target.kind == rules::Kind::HostFacts) return fetchReports(api, pods.prepare(api, stop), target.name);
    http::Call call = api.prepare(collectionPath(target.kind), stop);
    // A list of one needs no right that the watch does not have.
    if (!target.name.empty()) call.url.with("fieldSelector", "metadata.name=" + target.name);
    std::vector<Json> objects;
    api.list(call, [&](View object) {
      if (objects.size() == kMostObjectsRead) throw std::runtime_error("there are too many to read within a review");
      objects.push_back(copyOf(object));
    });
    return objects;
  };
}

Rereader::Rereader(LiveState& state, Fetch fetch)
    : state_(state), fetch_(std::move(fetch)), thread_([this](const std::stop_token& stop) { run(stop); }) {}

std::shared_ptr<const Rereader::FreshRead> Rereader::read(const Targets& targets, Clock::time_point since,
                                                          Clock::time_point deadline) {
  const auto serves = [&](const FreshRead& reading) {
    return reading.began >= since && std::ranges::includes(reading.tried, targets);
  };
  std::unique_lock lock(mutex_);
  while (!serves(*last_)) {
    if (Clock::now() >= deadline) return nullptr;
    Targets both = wanted_;
    both.insert(targets.begin(), targets.end());
    if (!serves(begun_) && both != wanted_ && (wanted_.empty() || both.size() <= kMostTargets)) {
      wanted_ = std::move(both);
      changed_.notify_all();
    }
    changed_.wait_until(lock, deadline);
  }
  return last_;
}

bool Rereader::rationed() const {
  const std::lock_guard lock(mutex_);
  return nextTurn_ > Clock::now();
}

void Rereader::run(const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  const auto isWanted = [&] { return !wanted_.empty(); };
  while (changed_.wait(lock, stop, isWanted)) {
    changed_.wait_until(lock, stop, Clock::time_point(nextTurn_), [] { return false; });
    if (stop.stop_requested()) return;
    begun_ = {Clock::now(), std::exchange(wanted_, {})};
    nextTurn_ = std::max(nextTurn_, begun_.began - kBurstOfRequests * kTimePerRequest) +
                kTimePerRequest * static_cast<int>(begun_.tried.size());
    FreshRead reading = begun_;
    lock.unlock();
    std::set<rules::Kind> kinds;
    for (const auto& target : reading.tried) kinds.insert(target.kind);
    reading.cluster = state_.applyFreshRead(kinds, [&] { return fetchAll(reading, stop); });
    lock.lock();
    begun_ = {};
    last_ = std::make_shared<const FreshRead>(std::move(reading));
    changed_.notify_all();
    // Once no review can be waiting for it, its snapshot would only keep old nodes in memory.
    if (!changed_.wait_for(lock, stop, kReviewsLast, isWanted)) last_ = std::make_shared<const FreshRead>();
  }
}

LiveState::Edit Rereader::fetchAll(FreshRead& reading, const std::stop_token& stop) const {
  std::stop_source giveUp;
  const std::stop_callback onStop(stop, [&] { giveUp.request_stop(); });
  std::map<Target, std::future<std::vector<Json>>> fetches;
  for (const auto& target : reading.tried) fetches[target] = std::async(fetch_, target, giveUp.get_token());
  for (const auto& entry : fetches) entry.second.wait_until(reading.began + kReadTime);
  giveUp.request_stop();

  std::map<Target, std::vector<Json>> fresh;
  for (auto& [target, fetch] : fetches) {
    try {
      fresh.emplace(target, fetch.get());
      reading.read.insert(target);
    } catch (const std::exception& error) {
      logWarning("not read again", {{"kind", rules::infoOf(target.kind).name}, {"error", error.what()}});
    }
  }
  return [found = std::move(fresh)](rules::StateBuilder& builder) {
    bool changed = false;
    for (const auto& [target, objects] : found) changed = replaceTarget(builder, target, objects) || changed;
    return changed;
  };
}

}  // namespace preflight::kube
