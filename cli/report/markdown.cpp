#include "cli/report/report.hpp"

namespace preflight::report {
namespace {

// Text from the input can make no link, mention, HTML, heading or table cell.
std::string prose(std::string_view text) {
  std::string escaped;
  for (const char c : inert(text)) {
    if (contains("\\`*_[]|~#$!", {&c, 1})) escaped += '\\';
    escaped += c == '<' ? "&lt;" : (c == '>' ? "&gt;" : (c == '&' ? "&amp;" : std::string(1, c)));
    if (c == '@') escaped += "&#8203;";
  }
  return replaceAll(replaceAll(std::move(escaped), "://", ":&#8203;//"), "www.", "www&#8203;.");
}

std::string fenceFor(std::string_view text, std::size_t least) {
  std::string fence(least, '`');
  while (contains(text, fence)) fence += '`';
  return fence;
}

std::string code(std::string_view text) {
  const auto fence = fenceFor(text, 1);
  return fmt::format("{0}{2}{1}{2}{0}", fence, inert(text), fence.size() > 1 ? " " : "");
}

std::string changesAsMarkdown(const std::vector<rules::Change>& changes) {
  std::string text =
      "\n### What this changes on the running cluster\n\n| Component | From | To | Nodes | Effect "
      "|\n|---|---|---|---|---|\n";
  for (const auto& [component, from, to, nodeCount, effect] : changes)
    text +=
        fmt::format("| {} | {} | {} | {} | {} |\n", prose(component), prose(from), prose(to), nodeCount, prose(effect));
  return text;
}

std::string markdownOf(const LocatedFinding& entry, std::string_view label) {
  const auto& [finding, at, install] = entry;
  std::string text = fmt::format("\n### {} {}{}\n\n{}{}{}: {}.\n\n", label, code(finding.rule),
                                 at.file.empty() ? "" : " at " + code(fmt::format("{}:{}", at.file, at.line)),
                                 install.empty() ? "" : prose(install) + ", ", prose(finding.object.describe()),
                                 finding.path.empty() ? "" : ", " + code(finding.path), prose(finding.message));
  for (const auto& quote : finding.evidence)
    text += fmt::format("- Seen in {}: {}\n", prose(quote.source), code(quote.text));
  text += fmt::format("- **Fix:** {}\n", prose(finding.fix));
  for (const auto& other : std::span(finding.remedies).subspan(1))
    text += fmt::format("- Or: {}\n", prose(other.describe()));
  return text;
}

}  // namespace

std::string asMarkdown(const Report& report) {
  std::string text =
      fmt::format("## gpu-preflight: {}\n\n{}.\n",
                  !report.complete() ? "incomplete" : (report.failed() ? "failed" : "passed"), prose(tallyOf(report)));
  if (report.changes && !report.changes->empty()) text += changesAsMarkdown(*report.changes);
  if (const auto doubt = catalogDoubtOf(report); !doubt.empty()) text += fmt::format("\nNote: {}.\n", prose(doubt));
  if (report.health) text += fmt::format("\nThe stack: {}.\n", prose(report.health->summary));
  std::string installs;
  for (const auto& judged : judgedOf(report)) installs += fmt::format("- Judged {}\n", prose(judged));
  std::string skipped;
  for (const auto& note : notesOf(report))
    (note.isInstall() ? installs : skipped) +=
        fmt::format("- {}{}\n", note.isInstall() ? "**Not judged:** " : "", prose(note.describe()));
  if (!installs.empty()) text += '\n' + installs;
  for (const auto& entry : report.repairs) text += markdownOf(entry, "Repaired");
  for (const auto& entry : report.entries) text += markdownOf(entry, entry.finding.isError() ? "Error" : "Warning");
  for (const auto& paste : pastesOf(report)) {
    std::string lines;
    for (const auto& line : paste.lines) lines += inert(line) + "\n";
    text += fmt::format("\n### {0}\n\n{2}yaml\n{1}{2}\n", prose(paste.heading), lines, fenceFor(lines, 3));
  }
  for (const auto& [reason, ids] : skippedByReason(report))
    skipped += fmt::format("- {}, because {}\n", join(ids), prose(reason));
  return skipped.empty() ? text
                         : fmt::format("{}\n<details><summary>Not judged</summary>\n\n{}\n</details>\n", text, skipped);
}

}  // namespace preflight::report
