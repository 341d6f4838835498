#pragma once

#include <deque>

#include "cli/commands.hpp"
#include "cli/report/report.hpp"
#include "rules/registry/registry.hpp"
#include "sources/manifest/objects.hpp"

namespace preflight::cli {

// What the judging commands share. These throw UserError.

rules::Catalog loadCatalog(const std::string& file);
rules::Configuration configure(const Arguments& arguments);
// Null unless --registry was given.
std::unique_ptr<registry::Lookups> openRegistries(const Arguments& arguments);
const rules::Rule& requireRule(const rules::Configuration& configuration, std::string_view id);

struct ClusterFiles {
  rules::StateBuilder state;
  std::deque<manifest::Source> sources;
  // Where the policies and pods stand, without their content.
  std::map<rules::ObjectName, manifest::Object> places;
  // Is shown each document whole, if set. A std::runtime_error from it gets the document's line.
  std::function<void(View)> observe;
  // Stores each Node, if set.
  std::function<void(View)> putNode;
};
ClusterFiles emptyClusterFiles(const rules::Catalog& catalog);
ClusterFiles readClusterFiles(const Strings& paths, const rules::Catalog& catalog);
// These add to what was read before.
void readClusterFiles(const Strings& paths, ClusterFiles& files);
void readClusterSource(manifest::Source source, ClusterFiles& files);

report::Location locate(const manifest::Source& source, manifest::Position position, const Strings& secrets);
report::Location locate(const manifest::Source& source, const manifest::Tree& tree, std::string_view path);
report::Report emptyReport(const Arguments& arguments, const rules::Configuration& configuration);
// Writes the report in the chosen format, and gives the exit status.
int deliver(const report::Report& report, const Arguments& arguments, bool toStderr);
// Each is one line on standard error.
void printNote(std::string_view text);
void printFault(std::string_view text);

}  // namespace preflight::cli
