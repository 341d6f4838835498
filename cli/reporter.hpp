#pragma once

#include "cli/report/report.hpp"
#include "sources/gitops/unit.hpp"

namespace preflight::cli {

// Puts the outcomes of check's units into one report.
class Reporter {
 public:
  Reporter(report::Report& report, const gitops::Discovery& found) : report_(report), found_(found) {
    report.changes.emplace();
  }

  void add(const gitops::Unit& unit, const std::optional<rules::Install>& install, gitops::Outcome outcome);
  void addRepair(gitops::Placed repair);
  void finish();

 private:
  void addInstall(const gitops::FoundInstall& found, const rules::Install& install, const rules::MergedValues& merged);
  void addPolicy(const gitops::Manifest& manifest);
  void skip(rules::Skipped record);

  report::Report& report_;
  const gitops::Discovery& found_;
  // For each finding, the last unit that had it and how many did.
  std::map<std::string, std::pair<std::size_t, std::size_t>> seen_;
  std::set<const gitops::Manifest*> counted_;
  std::vector<rules::MergedValues> merged_;
  // Those of the current install that are known by name or form, and those of all that were read from Secrets.
  Strings secrets_;
  Strings fromSecrets_;
  std::size_t units_ = 0;
};

}  // namespace preflight::cli
