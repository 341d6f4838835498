#include "rules/diagnosis/pasted.hpp"

#include "rules/base/secrets.hpp"
#include "rules/diagnosis/findings.hpp"
#include "rules/diagnosis/pasted_state.hpp"
#include "rules/diagnosis/pod_table.hpp"

namespace preflight::rules {
namespace {

// What stands in double quotes right after these words. Empty if nothing does.
std::string quotedAfter(std::string_view text, const std::string& words) {
  const auto at = text.find(words + '"');
  const auto rest = at == std::string_view::npos ? "" : text.substr(at + words.size() + 1);
  return std::string(rest.substr(0, rest.find('"')));
}

// A thread may hold several people's failures, but a long list helps nobody.
constexpr std::size_t kMostFailures = 4;
// The driver's limit, which is the longest.
constexpr std::chrono::minutes kLongestStart{25};

// A secret that one line names may stand bare in another, and a quote is a single line.
void addSecrets(std::string_view text, Strings& secrets) {
  constexpr std::size_t most = 2000;
  for (const auto part : secretsInText(text)) {
    for (auto& spelling : secrets.size() < most ? withoutPlainWords(spellingsOf(part)) : Strings())
      addOnce(secrets, std::move(spelling));
  }
}

bool isFence(std::string_view line) {
  return trim(line).starts_with("```");
}

// Blanks what a later success in the same pasted output makes history.
std::vector<std::string_view> standingLines(const FailureModel& model, std::string_view text) {
  auto lines = linesOf(text);
  bool succeeds = false;
  for (auto line = lines.rbegin(); line != lines.rend(); ++line) {
    const bool startsOutput = isFence(*line) || line->starts_with("$ ") || contains(*line, "kubectl ");
    succeeds = !startsOutput && (succeeds || model.successes.foundIn(lowercase(*line)));
    if (succeeds) *line = "";
  }
  return lines;
}

// Such as "Error", "Reason: StartError" or a row of kubectl get pods.
bool saysOnlyThatItFails(const FailureModel& model, std::string_view line) {
  constexpr std::size_t fewWords = 12;
  const auto words = split(line, ' ');
  return words.size() < 2 || (words.size() <= fewWords && model.symptoms.foundIn(lowercase(line)));
}

// Blanks prose, and what a program itself calls harmless.
void keepProgramLines(const FailureModel& model, std::vector<std::string_view>& lines) {
  bool fenced = false;
  for (auto& line : lines) {
    fenced = fenced != isFence(line);
    const std::string lower = lowercase(line);
    const bool prose = model.proseWords.foundIn(" " + lower) || lower.starts_with('#') || trim(lower).ends_with('.');
    if ((!fenced && prose && !model.programWords.foundIn(lower)) || model.minorLevels.foundIn(lower) ||
        isMinorInKlog(line))
      line = "";
  }
}

// The first namespace that a command, a description or a table names, if it is one where a GPU stack usually runs.
std::string_view namespaceIn(std::string_view lowerText) {
  const auto isUsual = [](std::string_view name) {
    return isDnsLabel(name) && matchesAnyGlob(name, {"*gpu*", "*nvidia*", "kube-system"});
  };
  for (const auto line : linesOf(lowerText)) {
    const auto words = split(line, ' ');
    const auto before = std::ranges::adjacent_find(words, [&](std::string_view flag, std::string_view name) {
      return isOneOf(flag, {"-n", "--namespace", "namespace:"}) && isUsual(name);
    });
    if (before != words.end()) return *std::next(before);
    // A row of kubectl get pods -A.
    if (words.size() > 3 && isUsual(words[0]) && words[1].starts_with("nvidia-") && contains(words[2], "/"))
      return words[0];
  }
  return {};
}

class TextJudge {
 public:
  TextJudge(const Environment& environment, const std::vector<PastedText>& texts)
      : model_(environment.configuration.catalog.failureModel()), texts_(texts) {
    const FailureModel& model = model_;
    for (const auto& pasted : texts) {
      std::string text;
      auto lines = linesOf(pasted.text);
      std::ranges::transform(lines, lines.begin(), withoutFrame);
      const auto pulls = failedPullsIn(lines);
      for (std::size_t line = 0; line < lines.size(); ++line)
        text.append(pulls.contains(line) ? pulls.at(line) : withoutEscapes(lines[line])).append("\n");
      const std::string lower = lowercase(text);
      for (const auto& sign : model.textSigns) {
        if (!sign.value.empty() && sign.text.foundIn(lower)) facts_.known.try_emplace(sign.fact, sign.value);
      }
      addVersionsIn(model, lower, facts_);
      if (!facts_.known.contains("namespace")) facts_.set("namespace", namespaceIn(lower));
      std::ranges::move(faultsOfPastedState(environment, pasted, facts_), std::back_inserter(ofState_));
      endsWell_ = endsWell_ || model.successes.foundIn(lower);
      for (auto& row : unreadyRowsIn(model, lines)) rows_.emplace_back(clues_.size(), std::move(row));
      addSecrets(text, secrets_);
      clues_.push_back({pasted.name, std::move(text), std::nullopt, true});
    }
    // The first broken link: one that fails, or else the earliest that waits.
    std::ranges::stable_sort(rows_, std::less(),
                             [](const auto& entry) { return std::pair(!entry.second.failing, entry.second.operand); });
  }

  const Facts& facts() const { return facts_; }
  const Strings& secrets() const { return secrets_; }

  Faults faults() const {
    const auto sightings = sightingsIn(model_, clues_, facts_);
    Faults found = faultsOf(sightings, kMostFailures, [](const Sighting& sighting) { return sighting.firm(); });
    if (!found.empty()) return found;
    if (std::ranges::count(ofState_, Severity::Error, &Fault::severity) > 0) return ofState_;
    found = faultsOfLines(sightings);
    found.insert(found.end(), ofState_.begin(), ofState_.end());
    return found;
  }

 private:
  // Where no line is a known failure for certain.
  Faults faultsOfLines(const std::vector<Sighting>& sightings) const {
    Faults found = faultsOf(sightings, 2, [](const Sighting& sighting) { return !sighting.known->transient; });
    if (auto unknown = unknownError(found.empty())) found.push_back(std::move(*unknown));
    if (!found.empty()) return found;

    // Only lines that are normal for a while remain, so it takes a pod's state or age to show a failure.
    const bool rowFails = !rows_.empty() && rows_.front().second.failing;
    const bool stuck = rowFails || (!rows_.empty() && rows_.front().second.age >= kLongestStart);
    if (auto symptom = rowFails ? std::nullopt : symptomFault()) {
      found = faultsOf(sightings, 1, [](const Sighting& sighting) { return !sighting.known->wrapper; });
      return found.empty() ? Faults{std::move(*symptom)} : found;
    }
    if (!endsWell_ || !rows_.empty()) found = faultsOf(sightings, 1, [](const Sighting&) { return true; });
    const bool waits = !found.empty();
    if (!waits && !rows_.empty()) found.push_back(faultOfTable());
    if (found.empty() || stuck) return found;
    found.front().severity = Severity::Warning;
    found.front().what = (waits ? "this text shows a wait" : found.front().what) +
                         ", which is normal for the first minutes and a failure if it lasts";
    return found;
  }

  Fault faultAt(std::size_t clue, std::size_t line, std::string what, Interpretation reading) const {
    const PastedText& text = texts_[clue];
    Quote& quote = reading.quotes.front();
    quote.line = text.lineNumbers.at(line);
    Fault fault{.rule = kOperandFailing, .object = {std::string(kTextKind), "", text.name}, .what = std::move(what)};
    fault.image = quotedAfter(quote.text, "image ");
    for (const auto& [index, row] : rows_) {
      if (row.failing) fault.pods.push_back(row.name);
    }
    if (const auto name = quotedAfter(quote.text, " in pod "); isDnsName(name)) fault.pods = {name};
    fault.reading = std::move(reading);
    return fault;
  }

  Faults faultsOf(const std::vector<Sighting>& sightings, std::size_t most, bool (*wanted)(const Sighting&)) const {
    Faults found;
    std::set<std::string> reported;
    for (const auto& sighting : sightings) {
      if (found.size() == most || !wanted(sighting) || !reported.insert(sighting.causes.front().text).second) continue;
      found.push_back(faultAt(sighting.clue, sighting.line, Diagnosis::kFailureInText, readingOf(sighting)));
    }
    return found;
  }

  // People write of errors too, so a line counts if a program marks it as one, or else if it is plainly a program's.
  std::optional<Fault> unknownError(bool orUnmarked) const {
    constexpr std::size_t markedGrades = 2;
    for (const bool marked : {true, false}) {
      for (std::size_t clue = 0; clue < clues_.size() && (marked || orUnmarked); ++clue) {
        auto lines = standingLines(model_, clues_[clue].text);
        if (!marked) keepProgramLines(model_, lines);
        const auto saysNothing = [&](std::string_view line) { return saysOnlyThatItFails(model_, line); };
        std::ranges::replace_if(lines, saysNothing, std::string_view());
        const auto line = errorLineOf(model_, lines, marked ? markedGrades : model_.errorWords.size());
        const std::string text(line ? trim(lines[*line]) : "");
        if (!line || !sightingsIn(model_, {{.text = text}}, facts_).empty()) continue;
        return unexplained(clue, *line, "this text shows an error", text);
      }
    }
    return std::nullopt;
  }

  std::optional<Fault> symptomFault() const {
    for (std::size_t clue = 0; clue < clues_.size(); ++clue) {
      const auto lines = standingLines(model_, clues_[clue].text);
      const auto line =
          std::ranges::find_if(lines, [&](std::string_view text) { return model_.symptoms.foundIn(lowercase(text)); });
      if (line == lines.end()) continue;
      Fault fault = unexplained(clue, static_cast<std::size_t>(line - lines.begin()),
                                "this text tells of a pod that fails, and does not show why", trim(*line));
      fault.onlySymptom = true;
      return fault;
    }
    return std::nullopt;
  }

  Fault unexplained(std::size_t clue, std::size_t line, std::string what, std::string_view text) const {
    Fault fault = faultAt(clue, line, std::move(what), {.quotes = {{texts_[clue].name, std::string(text)}}});
    fault.advice = "run this on the cluster, which shows more than the text does: gpu-preflight audit -A";
    return fault;
  }

  Fault faultOfTable() const {
    const auto& [clue, row] = rows_.front();
    Fault fault =
        faultAt(clue, row.line,
                fmt::format("the first pod of the GPU stack that {} is the {} pod, and the text does not show why",
                            row.failing ? "fails" : "is not Ready", row.operand->name),
                {.quotes = {{texts_[clue].name, fmt::format("{} {}", row.name, row.status)}}});
    fault.onlySymptom = true;
    fault.pods = {row.name};
    fault.advice =
        "run this on the cluster, which reads the pod's events and logs: gpu-preflight explain pod/{pods} -n "
        "{namespace}";
    return fault;
  }

  const FailureModel& model_;
  const std::vector<PastedText>& texts_;
  Clues clues_;
  Facts facts_;
  Faults ofState_;
  Strings secrets_;
  bool endsWell_ = false;
  // With the clue that each is in.
  std::vector<std::pair<std::size_t, UnreadyRow>> rows_;
};

}  // namespace

Audit explainTexts(const Environment& environment, const std::vector<PastedText>& texts) {
  const Context context(environment, View(), Subject::Stack);
  const TextJudge judge(environment, texts);
  const Observations nothing(context.catalog());
  const Scene scene(context, nothing, {});
  Audit audit;
  addDiagnosed(findingsOf(judge.faults(), scene, judge.secrets(), judge.facts()), context, audit);
  // Text is all that there is, so it is no news that no cluster was read.
  audit.skipped.clear();
  for (auto& finding : audit.findings) finding.path = fmt::format("line {}", finding.evidence.front().line);
  if (std::ranges::any_of(audit.findings, &Finding::isError)) {
    audit.health = {
        Health::State::Failing,
        "The text shows a failure. This rests on the text alone, and an audit of the cluster can confirm it"};
  } else {
    audit.health.summary =
        audit.findings.empty()
            ? "It recognised nothing in this text as a failure, which is no proof that the stack works"
            : "The text does not show whether the stack is failing or still starting";
  }
  return audit;
}

}  // namespace preflight::rules
