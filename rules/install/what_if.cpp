#include "rules/install/what_if.hpp"
#include "rules/base/path.hpp"
#include "rules/engine/waivers.hpp"

namespace preflight::rules {
namespace {

bool isPolicyLike(Subject subject) {
  return subject == Subject::ClusterPolicy || subject == Subject::NvidiaDriver || subject == Subject::GpuCluster;
}

// A variable keeps its place, and loses any repeats.
void applyEdit(const Edit& edit, Json& value) {
  if (edit.type == Edit::Type::Set) {
    value = edit.value;
    return;
  }
  const Json entry = edit.type == Edit::Type::Append ? edit.value : Json{{"name", edit.name}, {"value", edit.value}};
  bool placed = edit.type == Edit::Type::RemoveVariable;
  Json list = Json::array();
  for (const View item : View(value).items()) {
    if (edit.type == Edit::Type::Append || item["name"].str() != edit.name) {
      list.push_back(copyOf(item));
    } else if (!std::exchange(placed, true)) {
      list.push_back(entry);
    }
  }
  if (!placed) list.push_back(entry);
  value = std::move(list);
}

// "env[MIG_STRATEGY].value" for "env[2].value", as the model of the plugin's chart spells its fields.
std::string withItemNames(View value, std::string_view path) {
  std::string named;
  while (!path.empty()) {
    const PathStep step = takeStep(path, Strings(), std::identity());
    value = step.index ? value.item(*step.index) : value[step.key];
    named = step.index ? fmt::format("{}[{}]", named,
                                     value["name"].isString() ? value["name"].text() : std::to_string(*step.index))
                       : joinPath(named, step.key);
  }
  return named;
}

Environment movedTo(const ClusterState& cluster, const Environment& from) {
  return {from.configuration, cluster,      from.now,     from.images,        from.behindApiServer,
          from.nodes,         from.release, from.install, from.pluginRelease, from.withoutStandIns};
}

}  // namespace

std::ptrdiff_t countValues(View value) {
  // A long text costs as much as a value for each so many bytes.
  constexpr std::ptrdiff_t bytesPerValue = 32;
  std::ptrdiff_t count = 1 + std::ssize(value.str()) / bytesPerValue;
  for (const View item : value.items()) count += countValues(item);
  for (const auto& [key, member] : value.entries()) count += 1 + countValues(member);
  return count;
}

WhatIf::WhatIf(const Environment& environment, Scope scope, const std::vector<Document>& documents,
               std::optional<Install> install, FindingFilter filter)
    : cluster_(environment.cluster),
      environment_(movedTo(cluster_, environment)),
      scope_(std::move(scope)),
      filter_(filter ? std::make_shared<const FindingFilter>(std::move(filter)) : nullptr) {
  for (const auto& document : documents) entries_.push_back({document});
  if (!install) return;
  scope_.alsoWaived.insert(install->waived.begin(), install->waived.end());
  if (!install->chart->ofPlugin) {
    environment_.release = install->release;
    if (install->source != Install::Source::Manifests) cluster_.supposeInstallIn(install->ns);
  }
  const Chart chart(*install->chart, install->release);
  const bool modelled = install->source == Install::Source::Model && !install->failure;
  render(std::move(*install), modelled ? &chart : nullptr);
  if (this->install()->upgradesCluster) takeOverFromStored();
  entries_.push_back({{View(), Subject::HelmValues}, true});
}

WhatIf::WhatIf(const WhatIf& from, std::vector<JudgedDocument> entries)
    : cluster_(from.cluster_),
      environment_(movedTo(cluster_, from.environment_)),
      scope_{.old = from.scope_.old,
             .alsoWaived = from.scope_.alsoWaived,
             .allowsPreexisting = from.scope_.allowsPreexisting,
             .budget = from.scope_.budget},
      filter_(from.filter_),
      entries_(std::move(entries)),
      rendered_(from.rendered_),
      owned_(from.owned_) {}

const Findings& WhatIf::findingsOf(std::size_t index) const {
  const JudgedDocument& entry = entries_[index];
  if (entry.findings) return *entry.findings;
  const auto [object, subject] = entry.document;
  Scope scope = scope_;
  if (index > 0) scope.old = {};
  // The chart's objects carry these themselves.
  if (subject == Subject::HelmValues)
    scope.alsoWaived.merge(waiversIn(View(install()->values).at("daemonsets.annotations")));
  if (hypothetical_) spend(object, Budget::kJudgement);
  Findings findings = evaluate(object, subject, environment_, scope);
  if (filter_) (*filter_)(findings);
  entry.findings = std::make_shared<const Findings>(std::move(findings));
  return *entry.findings;
}

void WhatIf::assumeFindings(std::size_t index, Findings findings) {
  entries_[index].findings = std::make_shared<const Findings>(std::move(findings));
}

std::pair<std::size_t, std::size_t> WhatIf::countFindings() const {
  std::pair<std::size_t, std::size_t> counts;
  for (std::size_t index = 0; index < size(); ++index) {
    for (const auto& finding : findingsOf(index)) ++(finding.isError() ? counts.first : counts.second);
  }
  return counts;
}

RuleIds WhatIf::rulesThatFire(Severity severity) const {
  RuleIds rules;
  for (std::size_t index = 0; index < size(); ++index) {
    for (const auto& finding : findingsOf(index)) {
      if (finding.severity == severity) rules.insert(finding.rule);
    }
  }
  return rules;
}

bool WhatIf::isCharts(std::size_t index) const {
  const JudgedDocument& entry = entries_[index];
  if (entry.document.subject == Subject::DevicePlugin) return entry.rendered && entry.valuesKey.empty();
  if (isModelled() && (!entry.rendered || !entry.valuesKey.empty())) return false;
  return madeByChart(entry.document.object, entry.document.subject, cluster_.activePolicy());
}

std::optional<std::size_t> WhatIf::find(Subject subject) const {
  for (std::size_t index = 0; index < size(); ++index) {
    if ((*this)[index].subject == subject && isCharts(index)) return index;
  }
  return std::nullopt;
}

bool WhatIf::unrendered() const {
  return isModelled() && !find(Subject::ClusterPolicy) && !find(Subject::GpuCluster) && !find(Subject::DevicePlugin);
}

Chart WhatIf::chartAt(const Version& release) const {
  if (install() != nullptr && install()->chart->ofPlugin) return {*install()->chart, install()->release};
  return {install() != nullptr ? *install()->chart : environment_.configuration.catalog.chart(), release};
}

std::string WhatIf::keyOf(std::size_t index, std::string_view path) const {
  const JudgedDocument& entry = entries_[index];
  if (entry.document.subject == Subject::HelmValues) return std::string(path);
  if (install() == nullptr || (!entry.rendered && install()->source != Install::Source::Manifests)) return {};
  if (!entry.valuesKey.empty()) return fmt::format("{}.{}", entry.valuesKey, path);
  if (path == "metadata" || !isCharts(index)) return {};
  return chartAt(contextOf(index).release().version)
      .keyOf(entry.document.object["kind"].str(), entry.document.subject == Subject::DevicePlugin
                                                      ? withItemNames(entry.document.object, path)
                                                      : std::string(path));
}

std::string WhatIf::ownFieldOf(std::size_t index, std::string_view key) const {
  if ((*this)[index].subject != Subject::NvidiaDriver || isCharts(index)) return {};
  // The object may have fields that its own release's chart did not yet pass on.
  for (const auto& release :
       {contextOf(index).release().version, environment_.configuration.catalog.releases.back().version}) {
    if (const auto field = chartAt(release).fieldOf("NVIDIADriver", key)) return field->path;
  }
  return {};
}

Assignments WhatIf::resolve(std::size_t index, const Edits& edits) const {
  const Chart chart = chartAt(contextOf(index).release().version);
  Assignments assignments;
  for (const auto& edit : edits) {
    const auto [slot, isNew] = assignments.try_emplace(edit.key);
    if (isNew && edit.type != Edit::Type::Set) {
      const auto field = ownFieldOf(index, edit.key);
      slot->second = copyOf(field.empty() ? valueOf(chart, edit.key) : (*this)[index].object.at(field));
    }
    applyEdit(edit, slot->second);
  }
  return assignments;
}

void WhatIf::spend(View value, std::ptrdiff_t more) const {
  if (scope_.budget)
    scope_.budget->left -= more + 3 * (countValues(value) + std::ssize(cluster_.objects(Kind::NvidiaDriver)));
}

// An absent object takes the document away.
void WhatIf::replace(std::size_t index, View object) {
  Document& document = entries_[index].document;
  if (!object.present()) {
    cluster_.supposeGone(*kindOf(document.object), nameOf(document.object));
    document = {};
    return;
  }
  document.object = object;
  if (isPolicyLike(document.subject)) cluster_.suppose(*kindOf(object), object);
}

void WhatIf::relabel(const DeployLabels& labels) {
  struct Relabelled {
    // Each of these owns some of the nodes' profiles.
    std::shared_ptr<const NodeSet> before;
    std::list<NodeProfile> profiles;
    NodeSet nodes;
  };
  const auto change = [&](NodeProfile& node) {
    for (const auto& component : labels.components) node.setDeployLabel(component, labels.deploy ? "true" : "false");
  };
  const auto made = std::make_shared<Relabelled>();
  made->before = environment_.nodes;
  made->nodes =
      (made->before ? *made->before : NodeSet(cluster_.nodes())).changing(labels.nodes, change, made->profiles);
  environment_.nodes = std::shared_ptr<const NodeSet>(made, &made->nodes);
}

std::shared_ptr<const WhatIf> WhatIf::narrowedTo(const std::vector<std::size_t>& indexes) const {
  const std::shared_ptr<WhatIf> narrow(new WhatIf(*this, {}));
  for (const std::size_t index : indexes) {
    JudgedDocument& entry = narrow->entries_.emplace_back(entries_[index]);
    // A stored object is judged otherwise once it counts as applied, and a narrow scope has left rules out.
    if ((install() == nullptr && index != indexes.front()) || scope_.repairsOnly || !scope_.only.empty())
      entry.findings = nullptr;
    if (!entry.rendered) narrow->replace(narrow->size() - 1, entry.document.object);
  }
  if (isModelled() || (*narrow)[0].subject == Subject::OperatorPod) return narrow;

  // Helm values reach the chart's stored objects too.
  const View policy = narrow->cluster_.activePolicy();
  if (policy.present() && !narrow->find(Subject::ClusterPolicy))
    narrow->entries_.push_back({{policy, Subject::ClusterPolicy}});
  const View driver = narrow->cluster_.find(Kind::NvidiaDriver, "", "default");
  if (driver.present() && !narrow->find(Subject::NvidiaDriver) && madeByChart(driver, Subject::NvidiaDriver, policy))
    narrow->entries_.push_back({{driver, Subject::NvidiaDriver}});
  return narrow;
}

std::shared_ptr<const WhatIf> WhatIf::after(std::size_t index, const Candidate& candidate) const {
  if (candidate.labels || candidate.change || !candidate.podPatch.is_null()) return apply(index, candidate);
  const auto known = std::ranges::find_if(outcomes_, [&](const Outcome& outcome) {
    return outcome.index == index && outcome.chartVersion == candidate.chartVersion && outcome.edits == candidate.edits;
  });
  if (known != outcomes_.end()) return known->whatIf;
  outcomes_.push_back({index, candidate.chartVersion, candidate.edits, apply(index, candidate)});
  return outcomes_.back().whatIf;
}

std::shared_ptr<const WhatIf> WhatIf::apply(std::size_t index, const Candidate& candidate) const {
  const std::shared_ptr<WhatIf> made(new WhatIf(*this, entries_));
  WhatIf& next = *made;
  next.hypothetical_ = true;
  spend(install() != nullptr ? View(install()->values) : (*this)[index].object, 0);
  for (auto& entry : next.entries_) entry.findings = nullptr;

  if (!candidate.podPatch.is_null())
    next.replace(index, next.keep(copyOf((*this)[index].object).patch(candidate.podPatch)));
  if (const auto& change = candidate.change) {
    next.cluster_.supposeGone(change->kind, change->name);
    if (!change->becomes.is_null()) next.cluster_.suppose(change->kind, next.keep(change->becomes));
  }
  if (candidate.labels) next.relabel(*candidate.labels);

  Assignments throughHelm;
  for (auto& [key, value] : resolve(index, candidate.edits)) {
    const auto field = ownFieldOf(index, key);
    if (field.empty()) {
      throughHelm.emplace(key, std::move(value));
      continue;
    }
    Json object = copyOf(next[index].object);
    slotAt(object, field) = std::move(value);
    next.replace(index, next.keep(std::move(object)));
  }
  if (throughHelm.empty() && candidate.chartVersion.empty()) return made;

  const Chart from = chartAt(contextOf(index).release().version);
  if (!candidate.chartVersion.empty()) next.environment_.release = Version::parse(candidate.chartVersion);
  const Chart to = candidate.chartVersion.empty() ? from : chartAt(next.environment_.release);
  return next.assign(from, to, throughHelm, followsModel(from, to)) ? made : nullptr;
}

}  // namespace preflight::rules
