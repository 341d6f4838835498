#pragma once

#include "webhook/cli/setup.hpp"

namespace preflight::cli {

// The Helm values files behind the checked manifests. As with Helm, a later file overrides an earlier one.
class ValuesFiles {
 public:
  explicit ValuesFiles(const Strings& paths);

  // Adds the findings on the files themselves.
  void judge(const rules::Environment& environment, const rules::RuleIds& waived, report::Report& report) const;
  // Where the values cause a finding on one of the chart's objects, or where its fix belongs.
  std::optional<report::Location> originOf(const rules::Finding& finding) const;

 private:
  struct File {
    manifest::Source source;
    manifest::Tree tree;
  };
  std::vector<File> files_;
};

}  // namespace preflight::cli
