#include "webhook/admission/confirmer.hpp"

namespace preflight::admission {
namespace {

// A cluster of up to this many has all its Nodes read again.
constexpr std::size_t kFewNodes = 32;
constexpr std::size_t kMostSampledNodes = 4;
// What a read shows can bring other findings, with other grounds.
constexpr int kMostRounds = 3;
constexpr std::size_t kEnoughTargets = 12;
constexpr std::chrono::seconds kRepeatTime{1};
constexpr std::size_t kMostRepeats = 1024;

bool hasFewNodes(const rules::ClusterState& cluster) {
  return cluster.nodes().all().count() <= kFewNodes;
}

std::set<rules::Kind> kindsBehind(const rules::Finding& finding, rules::Subject subject,
                                  const rules::Configuration& configuration, const rules::ClusterState& cluster) {
  // Policies carry waivers and tell the release, whatever a rule declares.
  std::set<rules::Kind> kinds;
  if (subject != rules::Subject::ClusterPolicy) {
    kinds.insert(rules::Kind::ClusterPolicy);
    for (const auto kind : {rules::Kind::NvidiaDriver, rules::Kind::GpuCluster}) {
      if (!cluster.objects(kind).empty()) kinds.insert(kind);
    }
  }
  for (const auto& check : rules::findRule(configuration.rules, finding.rule)->checks) {
    // A release is no subject itself, and stands for any.
    if (subject != rules::Subject::None && !has(check.subjects, subject)) continue;
    for (const auto* declared : {&check.required, &check.partialWithout, &check.optional})
      kinds.insert(declared->begin(), declared->end());
  }
  if (kinds.contains(rules::Kind::Node)) kinds.insert(rules::Kind::HostFacts);
  // What is unknown is no ground for anything.
  std::erase_if(kinds, [&](rules::Kind kind) { return !cluster.known(kind); });
  return kinds;
}

// One failing node makes a finding, and one of each sort a finding that they differ. The rarest sorts come first,
// being the likeliest to have gone altogether.
Strings sampleAffectedNodes(const rules::Finding& finding, View object, const rules::NodeIndex& nodes) {
  std::set<std::pair<std::size_t, std::string>> sorts;
  for (const auto& group : nodes.groups()) {
    if (const auto affected = group.members & finding.nodes.bits; !affected.empty())
      sorts.emplace(affected.count(), nodes.at(affected.next()).name);
  }
  Strings names;
  if (const auto* own = nodes.find(rules::nodeNameOf(object))) names.push_back(own->name);
  for (auto sort = sorts.begin(); sort != sorts.end() && names.size() < kMostSampledNodes; ++sort)
    names.push_back(sort->second);
  return names;
}

// The pods of one controller count as one object.
std::string fingerprintOf(const Confirmer::Case& denial) {
  const View metadata = denial.review.object()["metadata"];
  Strings parts{metadata["namespace"].text(),
                metadata[metadata["generateName"].present() ? "generateName" : "name"].text()};
  for (const auto& finding : denial.verdict.blocking) parts.insert(parts.end(), {finding.rule, finding.message});
  return stableHash(join(parts, "\n"));
}

}  // namespace

Confirmer::Confirmer(const rules::Configuration& configuration, kube::LiveState& state, kube::Fetch fetch,
                     std::function<Clock::duration()> nodesAge)
    : configuration_(configuration),
      nothingKnown_(rules::StateBuilder(configuration.catalog, "could not be read again").snapshot()),
      nodesAge_(std::move(nodesAge)),
      rereader_(state, std::move(fetch)) {}

kube::Targets Confirmer::groundsOf(const rules::Finding& finding, const Case& denial) const {
  const View object = denial.review.object();
  kube::Targets targets;
  for (const auto kind : kindsBehind(finding, rules::subjectOf(object), configuration_, *denial.cluster)) {
    if ((kind != rules::Kind::Node && kind != rules::Kind::HostFacts) || hasFewNodes(*denial.cluster)) {
      targets.insert({kind, ""});
      continue;
    }
    for (auto& name : sampleAffectedNodes(finding, denial.review.object(), denial.cluster->nodes())) {
      targets.insert({kind, std::move(name)});
    }
  }
  return targets;
}

bool Confirmer::repeats(const Case& denial) {
  if (!rereader_.rationed()) return false;
  const auto fingerprint = fingerprintOf(denial);
  {
    const std::lock_guard lock(mutex_);
    const auto found = confirmed_.find(fingerprint);
    if (found == confirmed_.end() || Clock::now() - found->second > kRepeatTime) return false;
  }
  denial.verdict.stateAge =
      trim("This repeats a denial of a moment ago, and rests on state up to 1 s old. " + ageOfOtherNodes(denial));
  return true;
}

void Confirmer::confirm(const Case& denial, const Judge& judge, Clock::time_point arrived, Clock::time_point deadline) {
  kube::Targets wanted;
  auto reading = std::make_shared<const kube::Rereader::FreshRead>();
  for (int round = 0; round < kMostRounds; ++round) {
    for (const auto& finding : denial.verdict.blocking) {
      if (wanted.size() < kEnoughTargets) wanted.merge(groundsOf(finding, denial));
    }
    if (std::ranges::includes(reading->tried, wanted)) break;
    auto next = rereader_.read(wanted, arrived, deadline);
    if (!next) break;
    reading = std::move(next);
    if (std::exchange(denial.cluster, reading->cluster) != reading->cluster) denial.verdict = judge(*denial.cluster);
  }
  excuseUnconfirmed(denial, judge, reading->read);
  if (denial.verdict.allowed()) return;
  denial.verdict.stateAge = ageOfOtherNodes(denial);

  const auto fingerprint = fingerprintOf(denial);
  const std::lock_guard lock(mutex_);
  if (confirmed_.size() >= kMostRepeats) confirmed_.clear();
  confirmed_[fingerprint] = reading->began;
}

void Confirmer::excuseUnconfirmed(const Case& denial, const Judge& judge, const kube::Targets& read) const {
  std::optional<rules::Findings> regardless;
  for (auto& finding : std::exchange(denial.verdict.blocking, {})) {
    const auto wasRead = [&](const kube::Target& target) {
      return read.contains(target) || read.contains({target.kind, ""});
    };
    bool stands = std::ranges::all_of(groundsOf(finding, denial), wasRead);
    if (!stands) {
      // A fault of the object alone needs no cluster to show it.
      if (!regardless) regardless = judge(*nothingKnown_).blocking;
      stands = std::ranges::any_of(*regardless, [&](const auto& other) { return other.sameFaultAs(finding); });
    }
    (stands ? denial.verdict.blocking : denial.verdict.excused).push_back(std::move(finding));
  }
}

std::string Confirmer::ageOfOtherNodes(const Case& denial) const {
  const auto subject = rules::subjectOf(denial.review.object());
  const auto readsNodes = [&](const rules::Finding& finding) {
    return kindsBehind(finding, subject, configuration_, *denial.cluster).contains(rules::Kind::Node);
  };
  if (hasFewNodes(*denial.cluster) || std::ranges::none_of(denial.verdict.blocking, readsNodes)) return "";
  return fmt::format(
      "The state of the Nodes is {} s old, going by their watch; only a sample of those at fault was read again.",
      std::chrono::ceil<std::chrono::seconds>(nodesAge_()).count());
}

}  // namespace preflight::admission
