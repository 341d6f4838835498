#include "cli/report/report.hpp"

namespace preflight::report {
namespace {

std::string commandData(std::string_view text) {
  return replaceAll(inert(text), "%", "%25");
}

std::string commandProperty(std::string_view text) {
  return replaceAll(replaceAll(commandData(text), ":", "%3A"), ",", "%2C");
}

std::string fileProperty(std::string_view file) {
  return commandProperty(file.substr(file.starts_with("./") ? 2 : 0));
}

}  // namespace

std::string asGithub(const Report& report) {
  std::string text;
  const auto faults = report.faults();
  Strings notes;
  for (const auto& note : notesOf(report)) {
    if (!note.isInstall()) {
      notes.push_back(note.describe());
      continue;
    }
    text += fmt::format("::{} file={},line={},title=install not judged::{}\n", has(faults, note) ? "error" : "warning",
                        fileProperty(note.file), std::max<std::size_t>(note.line, 1), commandData(note.describe()));
  }
  for (const auto& [finding, at, install] : report.entries) {
    const auto where =
        at.file.empty() ? "" : fmt::format("file={},line={},col={},", fileProperty(at.file), at.line, at.column);
    text += fmt::format("::{} {}title={}::{}\n", toString(finding.severity), where, finding.rule,
                        commandData(summaryOf(finding)));
  }
  // A step shows only ten annotations of each level, so the notes share one, and the skipped rules another.
  if (const Strings judged = judgedOf(report); !judged.empty())
    text += fmt::format("::notice title=judged::{}\n", commandData(join(judged, "; ")));
  if (!notes.empty()) text += fmt::format("::notice title=not judged::{}\n", commandData(join(notes, "; ")));
  std::set<std::string> ids;
  std::set<std::string> reasons;
  for (const auto& [reason, rules] : skippedByReason(report)) {
    ids.insert(rules.begin(), rules.end());
    reasons.insert(reason);
  }
  if (!ids.empty())
    text += fmt::format("::notice title=skipped rules::{}\n",
                        commandData(fmt::format("{} ({})", join(ids), join(reasons, "; "))));
  if (!report.catalogWarning.empty())
    text += fmt::format("::notice title=old catalog::{}\n", commandData(report.catalogWarning));
  return text;
}

}  // namespace preflight::report
