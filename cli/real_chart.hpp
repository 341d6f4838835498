#pragma once

#include "sources/gitops/staging.hpp"

namespace preflight::cli {

// The chart of --chart, which Helm renders in place of the model. Throws UserError.
class RealChart {
 public:
  RealChart(const std::string& path, const rules::Catalog& catalog);

  // Unknown if the chart does not call itself one of the operator's releases.
  const Version& release() const { return release_; }
  // Of an umbrella chart, the key that the operator's values stand under.
  const std::string& prefix() const { return prefix_; }
  // Fills in what Helm makes of the case's install. Returns the chart's own words if it refuses the values.
  std::string render(gitops::Case& judged) const;

 private:
  const rules::Catalog& catalog_;
  std::string path_;
  std::string prefix_;
  Version release_;
  Json defaults_;
};

}  // namespace preflight::cli
