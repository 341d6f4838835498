#include "cli/report/finding_lines.hpp"

#include <span>
#include <utility>

#include "rules/base/wrap.hpp"

namespace preflight::report {
namespace {

constexpr std::size_t kMostCausesShown = 3;
constexpr std::size_t kLongestQuote = 400;

class LineList {
 public:
  void addSentence(std::string label, std::string_view text) {
    lines.push_back({std::move(label), capitalised(std::string(text)) + "."});
  }

  void addAdvice(std::string label, std::string_view text) {
    const auto passages = passagesOf(text);
    for (const auto& passage : passages) {
      std::string line(passage.text);
      if (!passage.command && &passage == &passages.front()) line = capitalised(std::move(line));
      if (!passage.command && line.ends_with(';')) line.pop_back();
      if (!passage.command && !line.ends_with(':')) line += &passage == &passages.back() ? "." : ":";
      lines.push_back({std::exchange(label, {}), std::move(line), passage.command});
    }
  }

  void addRemedy(std::string label, const rules::Remedy& remedy) {
    addAdvice(std::move(label), remedy.text);
    if (!remedy.effect.empty()) addSentence("", "this " + remedy.effect);
  }

  void addQuotes(std::span<const rules::Quote> quotes, bool verbose) {
    for (const auto& quote : verbose ? quotes : quotes.first(std::min<std::size_t>(quotes.size(), 1))) {
      // The cause stands at the end of a runtime's chain of errors.
      const bool whole = verbose || quote.text.size() <= kLongestQuote;
      const auto tail = whole ? 0 : quote.text.find(' ', quote.text.size() - kLongestQuote);
      lines.push_back(
          {"saw", tail == 0 || tail == std::string::npos ? quote.text : "..." + quote.text.substr(tail), true});
      if (quote.line == 0) lines.push_back({"from", quote.source});
    }
  }

  void addNumbered(std::span<const rules::Diagnosis::Cause> causes, std::size_t number) {
    for (const auto& [text, condition, fix] : causes) {
      lines.push_back({fmt::format("cause {}", number++), capitalised(text) + "."});
      if (!condition.empty()) lines.push_back({"check", fmt::format("It is this one if {}.", condition)});
      addAdvice("fix", fix);
    }
  }

  std::vector<FindingLine> lines;
};

}  // namespace

std::vector<FindingLine> linesOf(const rules::Finding& finding, bool verbose) {
  LineList list;
  const auto causes =
      finding.diagnosis ? std::span(finding.diagnosis->causes) : std::span<const rules::Diagnosis::Cause>();
  // The heading and the quote say as much.
  if (finding.diagnosis && finding.diagnosis->symptom != rules::Diagnosis::kFailureInText)
    list.addSentence("fault", finding.diagnosis->symptom);
  list.addQuotes(finding.evidence, verbose);
  if (finding.diagnosis && !finding.diagnosis->contrast.empty())
    list.addSentence("differs", finding.diagnosis->contrast);

  std::size_t shown = std::min<std::size_t>(causes.size(), 1);
  if (!causes.empty() && (verbose || !finding.diagnosis->settled))
    shown = verbose ? causes.size() : std::min(causes.size(), kMostCausesShown);
  if (!finding.diagnosis) {
    list.addSentence("cause", finding.message);
  } else if (!causes.empty()) {
    list.addSentence(shown > 1 ? "cause 1" : "cause", causes.front().text);
    if (!causes.front().condition.empty()) list.addSentence("check", "it is this one if " + causes.front().condition);
  }
  list.addRemedy("fix", finding.remedies.front());
  for (const auto& other : std::span(finding.remedies).subspan(1)) {
    if (!other.ofOtherCause) list.addRemedy("or", other);
  }
  if (shown > 1) list.addNumbered(causes.subspan(1, shown - 1), 2);
  if (const auto rest = causes.size() - shown; rest > 0)
    list.lines.push_back({"", rest == 1 ? "1 other cause is possible; --verbose lists it."
                                        : fmt::format("{} other causes are possible; --verbose lists them.", rest)});
  return std::move(list.lines);
}

std::vector<ShownFinding> shownFindingsOf(const Report& report) {
  std::vector<ShownFinding> shown;
  for (const auto& entry : report.entries) {
    const auto& diagnosis = entry.finding.diagnosis;
    const auto foresaw = [&](const ShownFinding& other) {
      return other.prediction == nullptr && other.entry->finding.rule == diagnosis->foreseenBy &&
             other.entry->finding.message == diagnosis->causes.front().text;
    };
    const auto prediction =
        diagnosis && !diagnosis->foreseenBy.empty() ? std::ranges::find_if(shown, foresaw) : shown.end();
    if (prediction == shown.end()) {
      shown.push_back({&entry});
    } else {
      *prediction = {&entry, prediction->entry};
    }
  }
  return shown;
}

}  // namespace preflight::report
