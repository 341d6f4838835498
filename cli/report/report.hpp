#pragma once

#include "io/system/terminal.hpp"
#include "rules/diagnosis/audit.hpp"
#include "rules/remedy/changes.hpp"

namespace preflight::report {

using Gap = rules::Skipped::Gap;

struct Location {
  // Empty for an object that came from no file.
  std::string file;
  std::size_t line = 0;
  std::size_t column = 0;
  // That line's text, less any secret, and how far into it the column is.
  std::string excerpt;
  std::size_t caret = 0;
};

struct LocatedFinding {
  rules::Finding finding;
  Location location;
  // The install that it was found in, if any.
  std::string install;
};

// Values to add to one file, nested and indented for it.
struct Paste {
  // FILE:LINE, or empty; and likewise what would override them.
  std::string place;
  Strings overrides;
  std::string yaml;
};

// A release of the operator's or the plugin's chart that check has found.
struct Install {
  std::string name;
  Location location;
  // Empty if it is unknown.
  std::string version;
  std::string ns;
  Strings remarks;
  // Keys or fields, and why. An empty key stands for all that is not set after it.
  std::vector<std::pair<std::string, std::string>> unknown;
  rules::MergedValues merged;
  std::vector<Paste> pastes;

  std::string describe() const;
};

// A ClusterPolicy, NVIDIADriver, GPUCluster or device plugin's DaemonSet that check has found.
struct Policy {
  rules::ObjectName name;
  Location location;
};

// The outcome of check, audit, explain or status.
struct Report {
  std::vector<LocatedFinding> entries;
  // What --fix repaired.
  std::vector<LocatedFinding> repairs;
  // Only if just one install or policy has any.
  rules::MergedValues merged;
  std::vector<Install> installs;
  std::vector<Policy> policies;
  // Only check has them.
  std::optional<std::vector<rules::Change>> changes;
  // Of policies that are among several things judged, by FILE:LINE.
  std::vector<std::pair<std::string, rules::MergedValues>> policyFixes;
  std::set<rules::Skipped> skipped;
  std::vector<rules::Chain> chains;
  std::vector<rules::NodeStatus> nodes;
  // Empty if the Nodes were read.
  std::string whyNoNodes;
  std::vector<rules::GpuUser> users;
  // The pods of all namespaces were read.
  bool usersKnown = false;
  // Set if files hold the pods of just one namespace, and do not say that there are no others.
  std::string onlyPodNamespace;
  // The server or the files that were read, and when.
  std::string origin;
  Time time;
  // Only audit and explain have one.
  std::optional<rules::Health> health;
  std::vector<rules::ObjectName> checked;
  // What waivers hid.
  rules::Findings waived;
  const std::vector<rules::Rule>* ruleList = nullptr;
  Time catalogDate;
  // Empty unless the catalog is old.
  std::string catalogWarning;
  rules::Severity failOn = rules::Severity::Error;

  std::size_t count(rules::Severity severity) const;
  bool fails(const rules::Finding& finding) const { return finding.severity >= failOn; }
  bool failed() const;
  // False if an install went unread.
  bool complete() const { return std::ranges::none_of(skipped, &rules::Skipped::isInstall); }
  // The records that make the exit status 2.
  std::vector<rules::Skipped> faults() const;
};

// Takes these secrets out of all that a report of check can show.
void redact(Report& report, const Strings& secrets);

enum class Detail { Quiet, Usual, Verbose };

// In every format, text from the input stays text.
std::string asText(const Report& report, Terminal terminal, Detail detail);
// What a quiet report owes its reader besides: the notes, and the skipped rules unless they only lack an option.
std::string unjudgedAsText(const Report& report, Terminal terminal);
std::string asJson(const Report& report);
std::string asSarif(const Report& report);
std::string asJunit(const Report& report);
std::string asGithub(const Report& report);
std::string asMarkdown(const Report& report);
// One page that needs no other file.
std::string asHtml(const Report& report);

// "Passed", "Failed" or "Incomplete".
std::string_view verdictOf(const Report& report);
// The warning of an old catalog, if a finding rests on what the catalog may lack.
std::string catalogDoubtOf(const Report& report);
// "1 error, 0 warnings in 2 objects (catalog of ...)".
std::string tallyOf(const Report& report);
std::map<std::string, Strings> skippedByReason(const Report& report);
// "HelmRelease gpu-operator at FILE:LINE: ...", for each install and policy.
Strings judgedOf(const Report& report);
// The records that are no one rule's or that leave out a part of the input, the gravest first. Unless `verbose`, the
// files that were not read share one.
std::vector<rules::Skipped> notesOf(const Report& report, bool verbose = false);
// What JSON and JUnit list a record under: its rule, "host-facts" or "all".
std::string topicOf(const rules::Skipped& record);
// "a, b and 3 more".
std::string someOf(const Strings& names, std::size_t most);
// The lines are YAML, comments included, so that they can be pasted whole.
struct PasteText {
  std::string heading;
  Strings lines;
};
std::vector<PasteText> pastesOf(const Report& report, std::string_view indent = "");

// Printable, and with nothing that a CI runner would take for a command anywhere in a line.
std::string inert(std::string_view text);
// For HTML and XML, in an element or in an attribute in double quotes.
std::string withEntities(std::string text);
// Indented ASCII, which is harmless on a terminal too.
std::string prettyJson(const Json& json);
// "ClusterPolicy cluster-policy: message. Fix: fix", on one printable line.
std::string summaryOf(const rules::Finding& finding);

}  // namespace preflight::report
