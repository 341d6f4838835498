#pragma once

#include "cli/setup.hpp"
#include "rules/chart/chart.hpp"
#include "sources/gitops/build_scope.hpp"

namespace preflight::cli {

bool givesValues(const Arguments& arguments);
// Merges --values, --set and --set-string into an install's own, as Helm combines them. Throws UserError.
class UserValues {
 public:
  UserValues(const Arguments& arguments, gitops::Repository& repository);

  void mergeInto(gitops::Values& values) const;
  // One for each file, and one for the flags.
  std::vector<rules::ObjectName> names() const;

 private:
  const Arguments& arguments_;
  std::deque<gitops::File> files_;
  std::vector<gitops::SourcedValue> maps_;
};

// From --var.
gitops::Variables givenVariables(const Arguments& arguments);
// The chart that stands in for Helm. Throws UserError if the release is unknown, or too old for the model.
rules::Chart chartFor(const rules::Release& release);

}  // namespace preflight::cli
