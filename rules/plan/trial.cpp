#include "rules/plan/trial.hpp"

namespace preflight::rules {
namespace {

ClusterState clusterWith(const Rendering& rendering, const PlannedCluster& planned) {
  StateBuilder builder = planned.stored;
  install(rendering.objects, false, builder);
  ClusterState cluster = *builder.snapshot();
  cluster.supposeInstallIn(planned.ns);
  return cluster;
}

}  // namespace

Rendering PlannedCluster::render(const Version& release, View values) const {
  return rules::render(Chart(catalog(), release), values, ns, configuration->parseYaml);
}

void install(const std::vector<Json>& objects, bool stored, StateBuilder& builder) {
  const auto before = builder.snapshot();
  const View earlier = before->find(Kind::NvidiaDriver, "", "default");
  const auto replacesIt = [&](View object) { return ObjectName::of(object) == ObjectName::of(earlier); };
  if (earlier.present() && madeByChart(earlier, Subject::NvidiaDriver, before->activePolicy()) &&
      std::ranges::none_of(objects, replacesIt))
    builder.erase(Kind::NvidiaDriver, earlier);
  for (const auto& object : objects) {
    const auto kind = kindOf(object);
    if (!kind || kind == Kind::Pod) continue;
    if (stored) {
      builder.put(*kind, object);
    } else {
      builder.plan(*kind, object);
    }
  }
}

Trial::Trial(const PlannedCluster& planned, const Version& release, const Json& values)
    : rendering_(planned.render(release, values)),
      subject_({{"kind", "Values"}, {"values", values}, {"modelled", true}, {"rendered", rendering_.refusals.empty()}}),
      cluster_(clusterWith(rendering_, planned)),
      environment_{.configuration = *planned.configuration,
                   .cluster = cluster_,
                   .now = planned.now,
                   .images = planned.images,
                   .nodes = planned.nodes ? &*planned.nodes : nullptr,
                   .release = release} {
  for (const auto& object : rendering_.objects) {
    if (const auto subject = subjectOf(object); subject != Subject::None) documents_.push_back({object, subject});
  }
  // The user's own meet the new release too.
  for (const auto& [key, driver] : cluster_.objects(Kind::NvidiaDriver)) {
    if (!driver.planned) documents_.push_back({driver.view(), Subject::NvidiaDriver});
  }
  documents_.push_back({subject_, Subject::HelmValues});
  whatIf_.emplace(environment_, scope_, documents_);
}

Context Trial::context() const {
  const auto policy = std::ranges::find(documents_, Subject::ClusterPolicy, &Document::subject);
  return {environment_, policy != documents_.end() ? policy->object : View(), Subject::ClusterPolicy};
}

bool Trial::anyFinding(const std::function<bool(std::size_t document, const Finding&)>& visit) const {
  for (std::size_t index = 0; index < whatIf().size(); ++index) {
    if (std::ranges::any_of(whatIf().findingsOf(index), [&](const Finding& found) { return visit(index, found); }))
      return true;
  }
  return false;
}

RuleIds Trial::rulesThatFire(Severity severity) const {
  RuleIds rules;
  anyFinding([&](std::size_t, const Finding& finding) {
    if (finding.severity == severity) rules.insert(finding.rule);
    return false;
  });
  return rules;
}

std::pair<std::size_t, std::size_t> Trial::burden() const {
  std::pair<std::size_t, std::size_t> counts;
  anyFinding([&](std::size_t, const Finding& finding) {
    ++(finding.isError() ? counts.first : counts.second);
    return false;
  });
  return counts;
}

Findings Trial::findings(std::set<Skipped>& skipped) const {
  Findings all;
  for (auto& some : judgeTogether(documents_, environment_, {.skipped = &skipped}).findings)
    std::ranges::move(some, std::back_inserter(all));
  sortErrorsFirst(all);
  return all;
}

}  // namespace preflight::rules
