#pragma once

#include "rules/diagnosis/pasted.hpp"
#include "sources/bundle/entries.hpp"
#include "sources/manifest/source.hpp"

namespace preflight::bundle {

// Whatever a colleague hands over, sorted by what can be made of it.
class Bundle {
 public:
  explicit Bundle(const rules::FailureModel& model) : model_(&model) {}

  // Throws UserError.
  void add(const ArchiveEntry& entry);
  void addAsText(const manifest::Source& source);

  // Files of Kubernetes objects.
  std::vector<manifest::Source> manifests;
  // All other text. That includes a must-gather's logs and descriptions, for when its pods are missing.
  std::vector<rules::PastedText> texts;
  Strings omissions;

  // The functions below take what a must-gather has only as text.

  // When it was gathered, if its nodes say so.
  std::optional<Time> time() const;
  // Its nodes and events.
  std::vector<Json> describedObjects(Time now) const;
  // Moves the logs of known pods and of nodes to the observations, and drops the other texts of the must-gather.
  void handOverLogs(rules::Observations& seen);

 private:
  void addText(const ArchiveEntry& entry, std::string_view start);

  const rules::FailureModel* model_;
  // By kind. They are kept whole.
  std::vector<std::pair<std::string_view, std::string>> descriptions_;
  std::string nodeLabels_;
  std::size_t keptBytes_ = 0;
};

Bundle readBundle(const Strings& paths, const rules::FailureModel& model);

}  // namespace preflight::bundle
