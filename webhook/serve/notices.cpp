#include "webhook/serve/notices.hpp"

#include "io/system/log.hpp"
#include "webhook/admission/messages.hpp"

namespace preflight::serve {
namespace {

constexpr std::size_t kMostWaitingNotices = 32;

// We may write Events only in `default`, which takes those of cluster-scoped objects. So a workload's is on its
// Namespace.
Json noticeTargetOf(const admission::Review& review) {
  const View object = review.object();
  if (const auto kind = rules::kindOf(object); !kind || rules::infoOf(*kind).namespaced)
    return {{"apiVersion", "v1"}, {"kind", "Namespace"}, {"name", clip(review.request()["namespace"].str(), 253)}};
  return {{"apiVersion", clip(object["apiVersion"].str())},
          {"kind", object["kind"].str()},
          {"name", clip(rules::nameOf(object), 253)},
          {"uid", clip(object.at("metadata.uid").str())}};
}

}  // namespace

Json warningEvent(std::string_view name, std::string_view reason, Json about, std::string_view message) {
  const auto now = formatTime(currentTime());
  return {{"apiVersion", "v1"},
          {"kind", "Event"},
          {"metadata", {{"name", name}}},
          {"type", "Warning"},
          {"reason", reason},
          {"source", {{"component", "gpu-preflight"}}},
          {"involvedObject", std::move(about)},
          {"message", clip(printable(message), 1024)},
          {"firstTimestamp", now},
          {"lastTimestamp", now},
          {"count", 1}};
}

Notices::Notices(kube::Api& api) : api_(api), thread_([this](const std::stop_token& stop) { run(stop); }) {}

void Notices::tell(const admission::Review& review, const admission::Verdict& verdict) {
  if (verdict.excuse != admission::Excuse::HelmJob || review.request()["dryRun"].flag()) return;
  for (const auto& finding : verdict.excused) {
    // One request may reach us several times, and the API server then keeps the first Event.
    const View metadata = review.object()["metadata"];
    const auto identity = fmt::format("admitted {} {} {} {}", finding.object.describe(), metadata["uid"].str(),
                                      metadata["generation"].text(), finding.subject);
    const auto name = fmt::format("gpu-preflight.{}.{}", finding.rule, stableHash(identity));
    const auto message = fmt::format("{}: {} was not denied, because {}. Its fault: {}. Fix: {}", finding.rule,
                                     finding.object.describe(), reasonOf(verdict.excuse), finding.message, finding.fix);
    post(name, "PreflightNotDenied", noticeTargetOf(review), message);
  }
}

bool Notices::post(const std::string& name, std::string_view reason, Json about, std::string_view message) {
  const std::lock_guard lock(mutex_);
  if (waiting_.size() >= kMostWaitingNotices) return false;
  waiting_[name] = warningEvent(name, reason, std::move(about), message);
  changed_.notify_one();
  return true;
}

void Notices::run(const std::stop_token& stop) {
  do {
    std::unique_lock lock(mutex_);
    if (!changed_.wait(lock, stop, [&] { return !waiting_.empty(); })) return;
    const Json event = std::move(waiting_.extract(waiting_.begin()).mapped());
    lock.unlock();
    try {
      const auto reply =
          api_.write("POST", kube::collectionPath(rules::Kind::Event, "default"), "application/json", event, stop);
      if (reply.status / 100 != 2 && reply.status != 409) throw kube::ApiError(reply);
    } catch (const std::exception& error) {
      logWarning("event not written", {{"error", error.what()}});
    }
  } while (sleepFor(std::chrono::milliseconds(500), stop));
}

}  // namespace preflight::serve
