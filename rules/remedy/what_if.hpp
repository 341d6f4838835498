#pragma once

#include "rules/chart/chart.hpp"
#include "rules/engine/engine.hpp"

namespace preflight::rules {

struct Document {
  View object;
  Subject subject = Subject::None;
};

// Keys, and the values that a candidate's edits give them. A list is whole.
using Assignments = std::map<std::string, Json>;

// Some documents and their cluster, as they are or as candidates would leave them.
class WhatIf {
 public:
  // The environment, the scope and the documents must outlive it and all what-ifs made from it.
  WhatIf(const Environment& environment, const Scope& scope, const std::vector<Document>& documents);

  std::size_t size() const { return entries_.size(); }
  // Documents keep their places: one that is gone has no subject, and a new one comes last.
  const Document& operator[](std::size_t index) const { return entries_[index].document; }
  const Findings& findingsOf(std::size_t index) const;
  // Saves judging a document again.
  void assumeFindings(std::size_t index, Findings findings);

  Environment environment() const;
  Release releaseOf(std::size_t index) const;
  // Whether these are values that the chart does not render, so that nothing is known of its objects.
  bool unrendered() const;

  // The field that a key stands for, if the edit goes straight to that document and not through Helm; else empty.
  std::string ownFieldOf(std::size_t index, std::string_view key) const;
  Assignments resolve(std::size_t index, const Edits& edits) const;
  // The what-if after a candidate for one of a document's findings. Null if it would break the chart's output.
  // Findings often offer the same edits, and those are applied and judged once.
  std::shared_ptr<const WhatIf> after(std::size_t index, const Candidate& candidate) const;

 private:
  struct JudgedDocument {
    Document document;
    mutable std::shared_ptr<const Findings> findings;
  };

  struct Outcome {
    std::size_t index = 0;
    std::string chartVersion;
    Edits edits;
    std::shared_ptr<const WhatIf> whatIf;
  };
  // What has been worked out about this what-if, and does not carry over to the next.
  struct Memory {
    std::vector<Outcome> outcomes;
    std::map<Version, bool> valuesMakePolicy;
  };

  std::shared_ptr<const WhatIf> apply(std::size_t index, const Candidate& candidate) const;
  bool isCharts(std::size_t index) const;
  std::optional<std::size_t> find(Subject subject) const;
  View givenValues() const;
  View valueOf(const Chart& chart, std::string_view key) const;
  View keep(Json object);
  void replace(std::size_t index, Json object);
  void add(Json object);

  bool followsModel(const Chart& from, const Chart& to) const;
  bool assign(const Chart& from, const Chart& to, const Assignments& assignments, bool byModel);
  void renderAgain(const Chart& chart);
  bool patchChartObjects(const Chart& from, const Chart& to, const Assignments& assignments);

  const Environment* original_;
  const Scope* scope_;
  std::vector<JudgedDocument> entries_;
  ClusterState cluster_;
  Version release_;
  // What the views above point into.
  std::vector<std::shared_ptr<const Json>> owned_;
  std::shared_ptr<std::list<NodeProfile>> profiles_;
  std::shared_ptr<const NodeSet> nodes_;
  std::shared_ptr<Memory> memory_ = std::make_shared<Memory>();
};

}  // namespace preflight::rules
