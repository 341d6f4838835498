#include "webhook/serve/drift.hpp"

#include "io/system/log.hpp"
#include "webhook/serve/notices.hpp"

namespace preflight::serve {
namespace {

// A node gets its labels in several steps, and nodes join in batches.
constexpr std::chrono::seconds kDebounce{1};
// A registry's answers and the catalog's age change without the cluster doing so.
constexpr std::chrono::minutes kFindingsLast{10};
constexpr std::size_t kMostSightings = 1024;

View policyOf(const rules::ClusterState& cluster, const rules::ObjectName& object) {
  return cluster.find(rules::kindOf("nvidia.com/v1", object.kind).value_or(rules::Kind::ClusterPolicy), "",
                      object.name);
}

// Every replica derives the same name, so the API server keeps the first Event and refuses the others.
std::string eventNameOf(View policy, const rules::Finding& finding) {
  const auto identity = fmt::format("{} {} {} {}", policy.at("metadata.uid").str(), finding.rule,
                                    toString(finding.severity), finding.subject);
  return fmt::format("gpu-preflight.{}.{}", finding.rule, stableHash(identity));
}

}  // namespace

DriftWatch::DriftWatch(const rules::Configuration& configuration, const kube::LiveState& state,
                       registry::Lookups* lookups, Metrics& metrics, kube::Api* api)
    : configuration_(configuration),
      state_(state),
      lookups_(lookups),
      metrics_(metrics),
      api_(api),
      thread_([this](const std::stop_token& stop) { run(stop); }) {}

void DriftWatch::run(const std::stop_token& stop) {
  do {
    const kube::Snapshot cluster = state_.current();
    bool done = false;
    try {
      done = report(*cluster, judge(cluster), stop);
    } catch (const std::exception& error) {
      if (!stop.stop_requested()) logWarning("drift check failed", {{"error", clip(error.what())}});
    }
    state_.waitForChange(cluster, done ? kFindingsLast : std::chrono::seconds(15), stop);
  } while (sleepFor(kDebounce, stop));
}

rules::Findings DriftWatch::judge(const kube::Snapshot& cluster) {
  if (!judged_ || Clock::now() - judgedAfresh_ >= kFindingsLast) {
    judged_ = nullptr;
    judgedAfresh_ = Clock::now();
  }
  registry::Inquiry inquiry(lookups_);
  const rules::Environment environment{configuration_, *cluster, currentTime(), inquiry.answers(), true};
  standing_ = inquiry.settle([&] { return rules::judgeStored(environment, judged_.get(), standing_); });
  judged_ = cluster;
  rules::Findings findings;
  for (const auto& some : standing_) findings.insert(findings.end(), some.begin(), some.end());
  return findings;
}

bool DriftWatch::report(const rules::ClusterState& cluster, const rules::Findings& findings,
                        const std::stop_token& stop) {
  metrics_.setStoredFindings(findings);
  // Findings that only went out of sight have not cleared, and must not be announced again.
  if (api_ == nullptr || !cluster.known(rules::Kind::Node) || !cluster.known(rules::Kind::ClusterPolicy)) return true;

  std::map<std::string, const rules::Finding*> present;
  for (const auto& finding : findings) {
    if (!finding.secondary) present.emplace(eventNameOf(policyOf(cluster, finding.object), finding), &finding);
  }
  for (auto& [name, sighting] : sightings_) sighting.present = sighting.present && present.contains(name);
  if (sightings_.size() > kMostSightings)
    std::erase_if(sightings_, [](const auto& entry) { return !entry.second.present; });

  bool done = true;
  for (const auto& [name, finding] : present) {
    Sighting& sighting = sightings_[name];
    if (!std::exchange(sighting.present, true)) ++sighting.appearances;
    if (sighting.announced == sighting.appearances) continue;
    if (announce(name, policyOf(cluster, finding->object), *finding, sighting.appearances, stop))
      sighting.announced = sighting.appearances;
    done = done && sighting.announced == sighting.appearances;
  }
  return done;
}

bool DriftWatch::announce(const std::string& name, View policy, const rules::Finding& finding, int count,
                          const std::stop_token& stop) {
  Json event = warningEvent(name, finding.isError() ? "PreflightError" : "PreflightWarning",
                            {{"apiVersion", policy["apiVersion"].str()},
                             {"kind", policy["kind"].str()},
                             {"name", rules::nameOf(policy)},
                             {"uid", policy.at("metadata.uid").str()}},
                            fmt::format("{}: {}. Fix: {}", finding.rule, finding.message, finding.fix));
  event["count"] = count;
  const Json latest = {{"message", event["message"]}, {"lastTimestamp", event["lastTimestamp"]}, {"count", count}};
  // The API server keeps the Events of cluster-scoped objects in `default`.
  const auto events = kube::collectionPath(rules::Kind::Event, "default");
  // A finding that has come back renews the Event that it left, unless that has expired.
  http::Reply reply;
  if (count > 1)
    reply = api_->write("PATCH", fmt::format("{}/{}", events, name), "application/merge-patch+json", latest, stop);
  if (reply.status / 100 != 2) reply = api_->write("POST", events, "application/json", event, stop);
  if (reply.status / 100 == 2)
    logInfo("drift",
            {{"object", finding.object.describe()}, {"rule", finding.rule}, {"severity", toString(finding.severity)}});
  if (reply.status / 100 == 2 || reply.status == 409) return true;
  logWarning("event not written", {{"error", kube::ApiError(reply).what()}});
  return false;
}

}  // namespace preflight::serve
