#include "rules/remedy/what_if.hpp"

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

}  // namespace

WhatIf::WhatIf(const Environment& environment, const Scope& scope, const std::vector<Document>& documents)
    : original_(&environment), scope_(&scope), cluster_(environment.cluster), release_(environment.release) {
  for (const auto& document : documents) {
    entries_.push_back({document});
    if (isPolicyLike(document.subject)) cluster_.suppose(*kindOf(document.object), document.object);
  }
  if (givenValues()["modelled"].flag() || documents.front().subject == Subject::OperatorPod) return;
  // Helm values reach the chart's stored objects too.
  const View policy = cluster_.activePolicy();
  if (policy.present() && !find(Subject::ClusterPolicy)) entries_.push_back({{policy, Subject::ClusterPolicy}});
  const View driver = cluster_.find(Kind::NvidiaDriver, "", "default");
  if (driver.present() && !find(Subject::NvidiaDriver)) {
    entries_.push_back({{driver, Subject::NvidiaDriver}});
    if (!isCharts(size() - 1)) entries_.pop_back();
  }
}

Environment WhatIf::environment() const {
  return {original_->configuration,
          cluster_,
          original_->now,
          original_->images,
          original_->behindApiServer,
          nodes_ ? nodes_.get() : original_->nodes,
          release_};
}

const Findings& WhatIf::findingsOf(std::size_t index) const {
  const JudgedDocument& entry = entries_[index];
  if (!entry.findings) {
    const Scope scope{.old = index == 0 ? scope_->old : View(),
                      .alsoWaived = scope_->alsoWaived,
                      .allowsPreexisting = scope_->allowsPreexisting,
                      .amend = scope_->amend};
    entry.findings =
        std::make_shared<const Findings>(evaluate(entry.document.object, entry.document.subject, environment(), scope));
  }
  return *entry.findings;
}

void WhatIf::assumeFindings(std::size_t index, Findings findings) {
  entries_[index].findings = std::make_shared<const Findings>(std::move(findings));
}

Release WhatIf::releaseOf(std::size_t index) const {
  const Environment here = environment();
  return Context(here, (*this)[index].object, (*this)[index].subject).release();
}

bool WhatIf::isCharts(std::size_t index) const {
  const auto [object, subject] = (*this)[index];
  return madeByChart(object, subject, cluster_.activePolicy());
}

// The chart's own document of a subject.
std::optional<std::size_t> WhatIf::find(Subject subject) const {
  for (std::size_t index = 0; index < size(); ++index) {
    if ((*this)[index].subject == subject && isCharts(index)) return index;
  }
  return std::nullopt;
}

View WhatIf::givenValues() const {
  const auto index = find(Subject::HelmValues);
  return index ? (*this)[*index].object : View();
}

bool WhatIf::unrendered() const {
  return givenValues()["modelled"].flag() && !find(Subject::ClusterPolicy) && !find(Subject::GpuCluster);
}

std::string WhatIf::ownFieldOf(std::size_t index, std::string_view key) const {
  if ((*this)[index].subject != Subject::NvidiaDriver || isCharts(index)) return {};
  // The object may have fields that its own release's chart did not yet pass on.
  const Catalog& catalog = original_->configuration.catalog;
  for (const auto& release : {releaseOf(index).version, catalog.releases.back().version}) {
    if (const auto field = Chart(catalog, release).fieldOf("NVIDIADriver", key)) return field->path;
  }
  return {};
}

// The objects know best, since not all of their values may have been given.
View WhatIf::valueOf(const Chart& chart, std::string_view key) const {
  for (const auto subject : {Subject::NvidiaDriver, Subject::ClusterPolicy, Subject::GpuCluster}) {
    const auto index = find(subject);
    if (!index) continue;
    const View object = (*this)[*index].object;
    if (const auto field = chart.fieldOf(object["kind"].str(), key)) return object.at(field->path);
  }
  const View given = givenValues()["values"].at(key);
  return given.present() ? given : chart.defaultOf(key);
}

Assignments WhatIf::resolve(std::size_t index, const Edits& edits) const {
  const Chart chart(original_->configuration.catalog, releaseOf(index).version);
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

View WhatIf::keep(Json object) {
  return *owned_.emplace_back(std::make_shared<const Json>(std::move(object)));
}

// Null takes the document away.
void WhatIf::replace(std::size_t index, Json object) {
  Document& document = entries_[index].document;
  if (object.is_null()) {
    cluster_.supposeGone(*kindOf(document.object), nameOf(document.object));
    document = {};
    return;
  }
  document.object = keep(std::move(object));
  if (isPolicyLike(document.subject)) cluster_.suppose(*kindOf(document.object), document.object);
}

void WhatIf::add(Json object) {
  entries_.push_back({{View(), subjectOf(object)}});
  replace(size() - 1, std::move(object));
}

std::shared_ptr<const WhatIf> WhatIf::after(std::size_t index, const Candidate& candidate) const {
  if (candidate.labels || candidate.change || !candidate.podPatch.is_null()) return apply(index, candidate);
  auto& outcomes = memory_->outcomes;
  const auto known = std::ranges::find_if(outcomes, [&](const Outcome& outcome) {
    return outcome.index == index && outcome.chartVersion == candidate.chartVersion && outcome.edits == candidate.edits;
  });
  if (known != outcomes.end()) return known->whatIf;
  outcomes.push_back({index, candidate.chartVersion, candidate.edits, apply(index, candidate)});
  return outcomes.back().whatIf;
}

std::shared_ptr<const WhatIf> WhatIf::apply(std::size_t index, const Candidate& candidate) const {
  auto made = std::make_shared<WhatIf>(*this);
  WhatIf& next = *made;
  next.memory_ = std::make_shared<Memory>();
  for (auto& entry : next.entries_) entry.findings = nullptr;
  if (!candidate.podPatch.is_null()) next.replace(index, copyOf((*this)[index].object).patch(candidate.podPatch));
  if (const auto& change = candidate.change) {
    next.cluster_.supposeGone(change->kind, change->name);
    if (!change->becomes.is_null()) next.cluster_.suppose(change->kind, next.keep(change->becomes));
  }
  if (const auto& labels = candidate.labels) {
    const auto relabel = [&](NodeProfile& node) {
      for (const auto& component : labels->components)
        node.setDeployLabel(component, labels->deploy ? "true" : "false");
    };
    next.profiles_ = std::make_shared<std::list<NodeProfile>>();
    const NodeSet* changed = environment().nodes;
    next.nodes_ = std::make_shared<const NodeSet>(
        (changed != nullptr ? *changed : NodeSet(cluster_.nodes())).changing(labels->nodes, relabel, *next.profiles_));
  }

  Assignments throughHelm;
  for (auto& [key, value] : resolve(index, candidate.edits)) {
    const auto field = ownFieldOf(index, key);
    if (field.empty()) {
      throughHelm.emplace(key, std::move(value));
      continue;
    }
    Json object = copyOf(next[index].object);
    slotAt(object, field) = std::move(value);
    next.replace(index, std::move(object));
  }
  if (throughHelm.empty() && candidate.chartVersion.empty()) return made;

  const Catalog& catalog = original_->configuration.catalog;
  const Chart from(catalog, releaseOf(index).version);
  if (!candidate.chartVersion.empty()) next.release_ = Version::parse(candidate.chartVersion);
  const Chart to = candidate.chartVersion.empty() ? from : Chart(catalog, next.release_);
  return next.assign(from, to, throughHelm, followsModel(from, to)) ? made : nullptr;
}

}  // namespace preflight::rules
