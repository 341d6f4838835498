#pragma once

#include "rules/chart/chart.hpp"
#include "webhook/cli/setup.hpp"

namespace preflight::cli {

// The user's Helm values. As with Helm, a later file overrides an earlier one, and --set overrides them all.
class UserValues {
 public:
  // Throws UserError.
  explicit UserValues(const Arguments& arguments);

  bool given() const { return !layers_.empty(); }
  const Json& merged() const { return merged_; }
  // What the rules on values judge. `modelled` says that no Helm has rendered them.
  Json asSubject(bool modelled) const;
  // One for each file.
  std::vector<rules::ObjectName> names() const;
  // The layer that says most of a key, and of those the last; and where it does, if it is a file.
  std::pair<rules::ObjectName, report::Location> originOf(std::string_view key) const;

 private:
  // A file, or all the --set flags, which have no text.
  struct Layer {
    manifest::Source source;
    manifest::Tree tree;
  };
  std::vector<Layer> layers_;
  Json merged_ = Json::object();
};

// The chart that stands in for Helm. Throws UserError if the release is unknown, or too old for the model.
rules::Chart chartFor(const rules::Release& release);

}  // namespace preflight::cli
