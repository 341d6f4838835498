#pragma once

#include "cli/setup.hpp"

// What audit, explain and status share. These throw UserError.
namespace preflight::cli {

// A cluster and its health, from files or live.
struct Inspection {
  Inspection(const Arguments& given, const rules::Configuration& configured, std::optional<rules::ObjectName> asked);
  Inspection(const Inspection&) = delete;
  Inspection& operator=(const Inspection&) = delete;

  const Arguments& arguments;
  const rules::Configuration& configuration;
  ClusterFiles files;
  rules::Observations seen;
  // What the ages of statuses are measured from.
  Time now = currentTime();
  // The files or the server.
  std::string origin;
  // Empty if they could be listed.
  std::string whyNoPolicies;
  // A saved audit says whether it has the pods of every namespace.
  bool saysWhichPods = false;
  std::set<std::string> podNamespaces;

  report::Report judge(const rules::AuditOptions& options);
  void addToReport(rules::Audit audit, report::Report& report) const;
};

// Reads and judges the cluster of the command line. With `asked`, it reports only what bears on that one. The
// configuration gains the rules and waivers of an installed webhook.
report::Report inspectCluster(const Arguments& arguments, rules::Configuration& configuration,
                              std::optional<rules::ObjectName> asked);

}  // namespace preflight::cli
