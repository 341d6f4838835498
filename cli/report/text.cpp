#include "cli/report/finding_lines.hpp"
#include "cli/report/report.hpp"
#include "rules/base/wrap.hpp"

namespace preflight::report {
namespace {

// Every line starts with words of ours or with an indent, so that input can never start one.
class TextWriter {
 public:
  TextWriter(Terminal terminal, Detail detail) : terminal_(terminal), detail_(detail) {}

  std::string write(const Report& report) {
    const bool quiet = detail_ == Detail::Quiet;
    if (!quiet) writeChains(report.chains);
    for (const auto& entry : report.repairs) {
      writeHeading(entry, paint("32", fmt::format("repaired[{}]", entry.finding.rule)));
      writeBody(entry.finding);
    }
    writeFindings(report);
    for (const auto& paste : pastesOf(report, "  ")) writePaste(paste);
    if (!quiet && report.changes && !report.changes->empty()) writeChanges(*report.changes);
    if (!quiet) writeSummary(report);
    if (report.health && (!quiet || report.health->state != rules::Health::State::Ready))
      writeLine(inert(report.health->summary) + ".");
    return std::move(text_);
  }

  std::string writeUnjudged(const Report& report) {
    const auto faults = report.faults();
    for (const auto& note : notesOf(report)) {
      // The faults go to standard error in any case.
      if (!has(faults, note)) writeNote(note.describe());
    }
    foldSkipped(report);
    return std::move(text_);
  }

 private:
  std::string paint(std::string_view code, std::string_view text) const {
    return terminal_.colour ? fmt::format("\033[1;{}m{}\033[0m", code, text) : std::string(text);
  }

  void writeLine(std::string_view line, std::string_view indent = "    ") {
    text_ += wrapped(line, terminal_.width, indent) + '\n';
  }

  void writeChains(const std::vector<rules::Chain>& chains) {
    for (const auto& chain : chains) {
      Strings links;
      for (const auto& [name, state] : chain.links) {
        const auto link = fmt::format("{} ({})", name, state);
        links.push_back(state == "failing" ? paint("31", link) : link);
      }
      writeLine(fmt::format("On {}: {}{}", inert(chain.nodes.describe()), join(links, " > "),
                            chain.stopsAt.empty() ? "" : "; stops at the " + chain.stopsAt));
    }
    if (!chains.empty()) text_ += '\n';
  }

  void writeExcerpt(const Location& at) {
    text_ += fmt::format("  --> {}:{}:{}\n", inert(at.file), at.line, at.column);
    if (at.excerpt.empty()) return;
    const auto number = std::to_string(at.line);
    const auto excerpt = fmt::format("  {} | {}", number, inert(at.excerpt));
    const auto margin = fmt::format("  {} | {}", std::string(number.size(), ' '), std::string(at.caret, ' '));
    // Cut, not wrapped, so that the caret stays under its place.
    const bool cuts = margin.size() + 8 < terminal_.width;
    text_ += fmt::format("{}\n{}{}\n", cuts ? clip(excerpt, terminal_.width) : excerpt, margin, paint("34", "^"));
  }

  std::string labelOf(const rules::Finding& finding) const {
    return paint(finding.isError() ? "31" : "33", fmt::format("{}[{}]", toString(finding.severity), finding.rule));
  }

  void writeFindings(const Report& report) {
    const bool outage =
        report.health && report.health->state != rules::Health::State::Ready && detail_ != Detail::Verbose;
    std::vector<const rules::Finding*> advisories;
    for (const auto& [entry, prediction] : shownFindingsOf(report)) {
      const auto* rule = rules::findRule(*report.ruleList, entry->finding.rule);
      if (outage && rule != nullptr && rule->advisory) {
        advisories.push_back(&entry->finding);
        continue;
      }
      if (prediction != nullptr) writeHeading(*prediction, labelOf(prediction->finding));
      writeHeading(*entry, labelOf(entry->finding));
      writeBody(entry->finding);
    }
    for (const auto* finding : advisories)
      writeLine(fmt::format("{} Apart from the outage: {}.", labelOf(*finding), inert(finding->message)));
    if (!advisories.empty()) text_ += '\n';
  }

  void writeHeading(const LocatedFinding& entry, const std::string& label) {
    const auto& finding = entry.finding;
    writeLine(fmt::format("{} {}{}{}", label, inert(finding.object.describe()),
                          finding.path == "status" ? "" : ", " + inert(finding.path),
                          entry.install.empty() ? "" : fmt::format(" (from {})", inert(entry.install))));
    // A diagnosis quotes its own line.
    if (!entry.location.file.empty() && !finding.diagnosis) writeExcerpt(entry.location);
  }

  void writeBody(const rules::Finding& finding) {
    const auto lines = linesOf(finding, detail_ == Detail::Verbose);
    const auto widest =
        std::ranges::max(lines, {}, [](const FindingLine& line) { return line.label.size(); }).label.size();
    const std::string margin(widest + 4, ' ');
    for (const auto& [label, text, verbatim] : lines) {
      const std::string name = label.empty() ? "" : label + ":";
      const auto start =
          fmt::format("  {}{}", label == "fix" ? paint("32", name) : name, margin.substr(name.size() + 2));
      writeLine(start + (verbatim && label.empty() ? "  " : "") + inert(text), margin);
    }
    text_ += '\n';
  }

  void writePaste(const PasteText& paste) {
    writeLine(paint("32", inert(paste.heading) + ":"));
    for (const auto& line : paste.lines) {
      // Of YAML, only a comment can be broken.
      if (trim(line).starts_with("# ")) {
        writeLine(inert(line), line.substr(0, line.find('#') + 2));
      } else {
        text_ += inert(line) + '\n';
      }
    }
    text_ += '\n';
  }

  void writeChanges(const std::vector<rules::Change>& changes) {
    writeLine("What this changes on the running cluster:");
    const auto widest =
        std::ranges::max(changes, {}, [](const auto& change) { return change.component.size(); }).component.size();
    for (const auto& [component, from, to, nodeCount, effect] : changes) {
      const auto where = component == "chart" ? "" : " on " + counted(nodeCount, "node");
      writeLine(inert(fmt::format("  {:{}}  {} -> {}{}. {}", component, widest, from, to, where, effect)),
                std::string(widest + 4, ' '));
    }
    text_ += '\n';
  }

  void writeSummary(const Report& report) {
    for (const auto& judged : judgedOf(report)) writeLine("judged " + inert(judged));
    for (const auto& note : notesOf(report, detail_ == Detail::Verbose))
      note.isInstall() ? writeLine(fmt::format("{} {}", paint("31", "not judged:"), inert(note.describe())))
                       : writeNote(note.describe());
    if (detail_ == Detail::Verbose) {
      listSkipped(report);
    } else if (!report.failed() || !report.health) {
      foldSkipped(report);
    }
    if (const auto doubt = detail_ == Detail::Verbose ? report.catalogWarning : catalogDoubtOf(report); !doubt.empty())
      writeNote(doubt);
    writeLine(report.health
                  ? tallyOf(report) + "."
                  : fmt::format("{}: {}.", paint(report.failed() ? "31" : "32", verdictOf(report)), tallyOf(report)));
  }

  void writeNote(std::string_view text) { writeLine(fmt::format("{} {}", paint("2", "note:"), inert(text))); }

  void listSkipped(const Report& report) {
    for (const auto& [reason, ids] : skippedByReason(report))
      writeLine(fmt::format("{} {}: {}", paint("2", "skipped, because"), inert(reason), join(ids)));
    if (std::ranges::count(report.skipped, Gap::Kind, &rules::Skipped::gap) > 0)
      writeLine(
          "To run those in full, use --live under a login that may list those kinds, or give them with --cluster "
          "(see gpu-preflight snapshot).");
  }

  // Of the reasons it gives the weightiest: by what is lacking, and then by the number of rules. An option that is off
  // is no news.
  void foldSkipped(const Report& report) {
    std::set<std::string> ids;
    std::map<std::string, std::pair<Gap, std::size_t>> weights;
    for (const auto& record : report.skipped) {
      if (record.rule.empty() || record.gap == Gap::Option) continue;
      ids.insert(record.rule);
      ++weights.try_emplace(record.reason, record.gap, 0).first->second.second;
    }
    if (ids.empty()) return;
    const auto& [reason, weight] =
        *std::ranges::max_element(weights, {}, [](const auto& entry) { return entry.second; });
    writeLine(fmt::format("{} {}, in whole or in part, because {}{}; {}--verbose lists them", paint("2", "skipped"),
                          counted(ids.size(), "rule"), inert(reason),
                          weights.size() > 1 ? ", and for " + counted(weights.size() - 1, "more reason") : "",
                          weight.first == Gap::Kind ? "--live or --cluster can supply what is missing, and " : ""));
  }

  Terminal terminal_;
  Detail detail_;
  std::string text_;
};

}  // namespace

std::string asText(const Report& report, Terminal terminal, Detail detail) {
  return TextWriter(terminal, detail).write(report);
}

std::string unjudgedAsText(const Report& report, Terminal terminal) {
  return TextWriter(terminal, Detail::Quiet).writeUnjudged(report);
}

}  // namespace preflight::report
