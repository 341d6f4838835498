#pragma once

#include "cli/input.hpp"
#include "cli/real_chart.hpp"
#include "cli/repair.hpp"
#include "cli/reporter.hpp"
#include "cli/values.hpp"

namespace preflight::cli {

// One run of the check command. Throws UserError.
class Check {
 public:
  Check(const Arguments& arguments, const rules::Configuration& configuration);

  const report::Report& judge();
  // Writes the report, and with --fix the manifests. Gives the exit status.
  int deliver();

 private:
  // Whether --values, --set and --chart are meant for this install.
  bool takesFlags(const gitops::Unit& unit) const;
  bool flagsAreForPlugin() const { return chart_ ? chart_->ofPlugin() : !arguments_.pluginVersion.empty(); }
  gitops::FoundInstall installOfFlags(const rules::ClusterState& cluster) const;
  rules::Install prepare(gitops::FoundInstall& found, const rules::ClusterState& cluster) const;
  void judgeUnit(gitops::Unit& unit, bool valuesMadeManifests, const rules::Environment& environment);

  const Arguments& arguments_;
  const rules::Configuration& configuration_;
  const std::unique_ptr<registry::Lookups> lookups_;
  registry::Inquiry inquiry_;
  Input input_;
  const UserValues values_;
  std::optional<RealChart> chart_;
  report::Report report_;
  Reporter reporter_;
  Repairs repairs_;
};

}  // namespace preflight::cli
