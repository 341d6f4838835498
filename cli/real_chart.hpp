#pragma once

#include "sources/gitops/unit.hpp"

namespace preflight::cli {

// The chart of --chart, which Helm renders in place of the model. Throws UserError.
class RealChart {
 public:
  RealChart(const std::string& path, const rules::Catalog& catalog, Tools& tools);

  // Unknown if the chart does not call itself one of the operator's releases.
  const Version& release() const { return release_; }
  bool ofPlugin() const { return ofPlugin_; }
  // Of an umbrella chart, the key that the operator's values stand under.
  const std::string& prefix() const { return prefix_; }
  // The install with what Helm makes of it, or with the chart's own words if it refuses the values.
  rules::Install render(const gitops::FoundInstall& found) const;

 private:
  const rules::Catalog& catalog_;
  Tools& tools_;
  std::string path_;
  std::string prefix_;
  Version release_;
  bool ofPlugin_ = false;
  Json defaults_;
};

}  // namespace preflight::cli
