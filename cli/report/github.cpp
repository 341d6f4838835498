#include "cli/report/report.hpp"

namespace preflight::report {
namespace {

std::string commandData(std::string_view text) {
  return replaceAll(inert(text), "%", "%25");
}

std::string commandProperty(std::string_view text) {
  return replaceAll(replaceAll(commandData(text), ":", "%3A"), ",", "%2C");
}

}  // namespace

std::string asGithub(const Report& report) {
  std::string text;
  for (const auto& [finding, at, install] : report.entries) {
    const auto file = at.file.substr(at.file.starts_with("./") ? 2 : 0);
    const auto where =
        file.empty() ? "" : fmt::format("file={},line={},col={},", commandProperty(file), at.line, at.column);
    text += fmt::format("::{} {}title={}::{}\n", toString(finding.severity), where, finding.rule,
                        commandData(summaryOf(finding)));
  }
  // A step shows only ten annotations of each level, so the notes share one, and the skipped rules another.
  Strings notes;
  for (const auto& note : report.notes) notes.push_back(note.text);
  if (!notes.empty()) text += fmt::format("::notice title=not judged::{}\n", commandData(join(notes, "; ")));
  std::set<std::string> ids;
  std::set<std::string> reasons;
  for (const auto& [rule, reason, lack] : report.skipped) {
    ids.insert(rule);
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
