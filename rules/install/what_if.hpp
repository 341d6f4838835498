#pragma once

#include <list>
#include <memory>

#include "rules/engine/engine.hpp"
#include "rules/install/install.hpp"

namespace preflight::rules {

struct Document {
  View object;
  Subject subject = Subject::None;
};

// Keys, and the values that a candidate's edits give them. A list is whole.
using Assignments = std::map<std::string, Json>;

// Takes out the findings that rest on something unknown, or makes warnings of them.
using FindingFilter = std::function<void(Findings&)>;

// The number of JSON values in it, its own included.
std::ptrdiff_t countValues(View value);

// Some documents, their install and their cluster, as they are or as fixes would leave them. A document is judged when
// its findings are first asked for.
class WhatIf {
 public:
  // The install is rendered: its objects follow the documents, and its values come last. The documents' objects and
  // the configuration must outlive this and every what-if that is made from it.
  WhatIf(const Environment& environment, Scope scope, const std::vector<Document>& documents,
         std::optional<Install> install = std::nullopt, FindingFilter filter = nullptr);
  WhatIf(const WhatIf&) = delete;
  WhatIf& operator=(const WhatIf&) = delete;

  std::size_t size() const { return entries_.size(); }
  // Documents keep their places: one that is gone has no subject, and a new one comes last.
  const Document& operator[](std::size_t index) const { return entries_[index].document; }
  const Environment& environment() const { return environment_; }
  const Scope& scope() const { return scope_; }
  bool budgetIsSpent() const { return scope_.budget && scope_.budget->left <= 0; }
  // Null for documents alone.
  const Install* install() const { return environment_.install.get(); }
  // All that the chart makes, whether or not a rule judges it.
  const std::vector<Json>& renderedObjects() const { return *rendered_; }

  const Findings& findingsOf(std::size_t index) const;
  // Saves judging a document again.
  void assumeFindings(std::size_t index, Findings findings);
  // Of the errors, then of the warnings.
  std::pair<std::size_t, std::size_t> countFindings() const;
  RuleIds rulesThatFire(Severity severity) const;

  Context contextOf(std::size_t index) const { return {environment_, (*this)[index].object, (*this)[index].subject}; }
  // The chart's own document of a subject.
  std::optional<std::size_t> find(Subject subject) const;
  // Whether Helm values are the way to change the document.
  bool isCharts(std::size_t index) const;
  // Whether the chart does not render these values, so that nothing is known of its objects.
  bool unrendered() const;
  // The Helm key behind a finding's path; empty if there is none.
  std::string keyOf(std::size_t index, std::string_view path) const;
  // The field that a key stands for, if an edit goes straight to that document and not through Helm; else empty.
  std::string ownFieldOf(std::size_t index, std::string_view key) const;
  Chart chartAt(const Version& release) const;
  Assignments resolve(std::size_t index, const Edits& edits) const;

  // Where fixes for these documents are tried. They count as applied, and the chart's stored objects join them.
  std::shared_ptr<const WhatIf> narrowedTo(const std::vector<std::size_t>& indexes) const;
  // The what-if after a candidate for one of a document's findings. Null if it would break the chart's output.
  // Findings often offer the same edits, and those are applied and judged once.
  std::shared_ptr<const WhatIf> after(std::size_t index, const Candidate& candidate) const;

 private:
  struct JudgedDocument {
    Document document;
    bool rendered = false;
    // Of an extra object, the key of the list item that it was copied from.
    std::string_view valuesKey;
    mutable std::shared_ptr<const Findings> findings;
  };
  struct Outcome {
    std::size_t index = 0;
    std::string chartVersion;
    Edits edits;
    std::shared_ptr<const WhatIf> whatIf;
  };

  WhatIf(const WhatIf& from, std::vector<JudgedDocument> entries);

  template <typename Owned>
  const Owned& keep(Owned owned) {
    const auto kept = std::make_shared<const Owned>(std::move(owned));
    owned_.push_back(kept);
    return *kept;
  }
  // For copying or judging a value, and for the NVIDIADrivers that it is compared with.
  void spend(View value, std::ptrdiff_t more) const;
  void replace(std::size_t index, View object);
  void relabel(const DeployLabels& labels);
  std::shared_ptr<const WhatIf> apply(std::size_t index, const Candidate& candidate) const;

  // In what_if_values.cpp.
  bool isModelled() const { return install() != nullptr && install()->source == Install::Source::Model; }
  View valueOf(const Chart& chart, std::string_view key) const;
  void setInstall(Install install);
  void render(Install install, const Chart* model);
  void placeRendered(const Strings& origins, bool again);
  void takeOverFromStored();
  bool followsModel(const Chart& from, const Chart& to) const;
  bool assign(const Chart& from, const Chart& to, const Assignments& assignments, bool byModel);
  bool patchChartObjects(const Chart& from, const Chart& to, const Assignments& assignments);

  ClusterState cluster_;
  Environment environment_;
  Scope scope_;
  // Only what comes after a candidate counts against the budget.
  bool hypothetical_ = false;
  std::shared_ptr<const FindingFilter> filter_;
  std::vector<JudgedDocument> entries_;
  const std::vector<Json>* rendered_ = nullptr;
  // What the views and pointers above point into.
  std::vector<std::shared_ptr<const void>> owned_;
  // What has been worked out about this what-if, and does not carry over to the next.
  mutable std::vector<Outcome> outcomes_;
  mutable std::map<Version, bool> valuesMakePolicy_;
};

}  // namespace preflight::rules
