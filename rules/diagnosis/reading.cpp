#include "rules/diagnosis/reading.hpp"

#include <numeric>
#include <span>

#include "rules/base/path.hpp"
#include "rules/diagnosis/terminal_text.hpp"

namespace preflight::rules {
namespace {

constexpr auto kNoPlace = std::string_view::npos;

// With the two facts that come from the text itself.
FactLookup lookupIn(const Facts& facts, std::string_view line, std::string_view log) {
  return [&facts, line, log](const Condition& condition) -> std::optional<std::string> {
    if (isOneOf(condition.fact, {"line", "log"})) return std::string(condition.fact == "line" ? line : log);
    if (condition.fact == "field" && facts.spec.present()) {
      const View given = facts.spec.at(condition.key);
      return lowercase(given.isObject() || given.isArray() ? dump(given) : given.text());
    }
    const auto found =
        facts.known.find(condition.key.empty() ? condition.fact : joinPath(condition.fact, condition.key));
    return found != facts.known.end() ? std::optional(found->second) : std::nullopt;
  };
}

std::string describeCondition(const Condition& condition) {
  const bool ofText = isOneOf(condition.fact, {"line", "log"});
  return fmt::format(
      "{} {} {}",
      condition.fact == "field" ? condition.key : "the " + replaceAll(condition.fact, "Version", " version"),
      ofText ? (condition.negated ? "lacks" : "has") : (condition.negated ? "is not" : "is"),
      isOneOf(condition.fact, {"driver", "toolkit"}) ? fmt::format("the {}'s", condition.wording) : condition.wording);
}

std::string openConditions(const Cause& cause, const FactLookup& facts) {
  Strings open;
  for (const auto& condition : cause.when) {
    if (!holds(condition, facts).has_value()) open.push_back(describeCondition(condition));
  }
  const bool shown = !cause.host.empty() && allHold(cause.host, facts);
  if (!cause.howToTell.empty() && !shown) open.push_back(cause.howToTell);
  return join(open, " and ");
}

Possibility::Support supportOf(const Cause& cause, const FactLookup& facts) {
  using enum Possibility::Support;
  const auto readsText = [](const Condition& one) { return !one.negated && isOneOf(one.fact, {"line", "log"}); };
  // Somebody runs the driver and the toolkit, so not knowing who makes no cause less likely.
  const auto holdsOrIsCommon = [&](const Condition& one) {
    return holds(one, facts).value_or(isOneOf(one.fact, {"driver", "toolkit"}));
  };
  if (!allHold(cause.when, facts)) return std::ranges::all_of(cause.when, holdsOrIsCommon) ? Possible : Conditional;
  if ((!cause.host.empty() && allHold(cause.host, facts)) || std::ranges::any_of(cause.when, readsText)) return Shown;
  if (!cause.only.empty()) return cause.confidence == Confidence::High ? Shown : Favoured;
  return !cause.likely.empty() && allHold(cause.likely, facts) ? Favoured : Possible;
}

Possibility possibilityOf(const FailureModel& model, const Cause& cause, const FactLookup& facts) {
  const auto refuted = [&](const std::string& need) { return anyRefuted(model.needs.at(need).when, facts); };
  Possibility possible{&cause, openConditions(cause, facts), cause.text, cause.fix};
  possible.support = supportOf(cause, facts);
  const std::string settingsNeed = cause.restarts.empty() ? "operator" : "operator-" + cause.restarts;
  possible.settingsApply = !refuted(settingsNeed);
  if (const auto unmet = std::ranges::find_if(cause.needs, refuted); unmet != cause.needs.end()) {
    possible.fix = cause.otherwise.empty() ? model.needs.at(*unmet).instead : cause.otherwise;
  } else if (cause.fix.empty() && !possible.settingsApply) {
    possible.fix = model.needs.at(settingsNeed).instead;
  }
  for (const auto& condition : cause.only) {
    if (condition.versions)
      possible.text = replaceAll(possible.text, "{" + condition.fact + "}", clip(facts(condition).value_or("")));
  }
  return possible;
}

Possibilities rankedCauses(const FailureModel& model, const KnownFailure& row, const FactLookup& facts) {
  Possibilities causes;
  for (const auto& cause : row.causes) {
    const bool excluded = std::ranges::any_of(cause.never, [&](const Conditions& all) { return allHold(all, facts); });
    if (!excluded && !anyRefuted(cause.when, facts) && allHold(cause.only, facts))
      causes.push_back(possibilityOf(model, cause, facts));
  }
  const auto refuted = [&](const Possibility& possible) { return anyRefuted(possible.cause->host, facts); };
  // The host may have changed since it failed, so the last cause stands.
  if (!std::ranges::all_of(causes, refuted)) std::erase_if(causes, refuted);
  std::ranges::stable_sort(causes, {}, &Possibility::support);
  // What the evidence itself shows leaves no room for a guess.
  if (!causes.empty() && causes.front().support == Possibility::Support::Shown &&
      causes.front().cause->confidence == Confidence::High)
    causes.resize(1);
  return causes;
}

std::string_view lineAround(std::string_view text, std::size_t place) {
  const auto begin = place == 0 ? 0 : text.rfind('\n', place - 1) + 1;
  return text.substr(begin, text.find('\n', place) - begin);
}

// A shell that traces its commands prints the very words of the errors that it looks out for.
bool isTrace(std::string_view line) {
  return line.starts_with("+ ") || line.starts_with("++ ");
}

// The first line that has the row's text and that no later line clears. Searching the whole text for the first
// fragment is far quicker than trying each line.
std::optional<std::string_view> firstLineOf(const KnownFailure& row, std::string_view lower) {
  const auto holdsAny = [&](const AnyOf& fragment) { return fragment.foundIn(lower); };
  if (!std::ranges::all_of(row.text, holdsAny)) return std::nullopt;
  std::size_t from = 0;
  for (const auto& piece : row.clearedBy.pieces) {
    if (const auto at = lower.rfind(piece); at != kNoPlace) from = std::max(from, lower.find('\n', at));
  }
  std::optional<std::string_view> first;
  for (const auto& piece : row.text.front().pieces) {
    for (auto at = lower.find(piece, from); at != kNoPlace; at = lower.find(piece, lower.find('\n', at))) {
      const auto line = lineAround(lower, at);
      if (first && line.data() >= first->data()) break;
      if (showsFailure(line, row)) first = line;
    }
  }
  return first;
}

std::size_t lengthMatched(std::string_view line, const KnownFailure& row) {
  std::size_t length = 0;
  for (const auto& fragment : row.text) {
    length += std::accumulate(fragment.pieces.begin(), fragment.pieces.end(), std::size_t{0},
                              [&](std::size_t longest, const std::string& piece) {
                                return contains(line, piece) ? std::max(longest, piece.size()) : longest;
                              });
  }
  return length;
}

// A pod's events and a policy's conditions belong to no container, yet may pass on the words of one.
bool namesContainer(const Clue& clue) {
  return clue.container && !clue.container->empty();
}

bool isOfOtherContainer(const KnownFailure& row, const Clue& clue) {
  return namesContainer(clue) && !row.containers.empty() && !has(row.containers, *clue.container);
}

// Releases move work between containers, and a phrase this long means the same in the status of any.
bool isUnmistakable(std::string_view line, const KnownFailure& row) {
  constexpr std::size_t longPhrase = 28;
  return !row.wrapper && !row.transient && row.text.size() == 1 && lengthMatched(line, row) >= longPhrase;
}

// Of the rows that match one line, the one that says the most about it.
auto claimOn(std::string_view line, const KnownFailure& row, const Clue& clue) {
  return std::tuple(!isOfOtherContainer(row, clue), !row.wrapper, row.text.size(),
                    row.containers.empty() != namesContainer(clue), lengthMatched(line, row));
}

void addSightings(const FailureModel& model, const Clue& clue, std::size_t index, const Facts& facts,
                  std::string_view allText, std::vector<Sighting>& sightings) {
  const std::string text = replaceAll(clue.text, "\\\"", "\"");
  const std::string lower = lowercase(text);
  std::map<std::size_t, Sighting> byPlace;
  for (const auto& row : model.failures) {
    const auto line = firstLineOf(row, lower);
    if (!line || (isOfOtherContainer(row, clue) && (clue.log || !isUnmistakable(*line, row)))) continue;
    auto causes = rankedCauses(model, row, lookupIn(facts, *line, allText));
    if (causes.empty()) continue;
    const auto place = static_cast<std::size_t>(line->data() - lower.data());
    Sighting& held = byPlace[place];
    if (held.known != nullptr && claimOn(*line, *held.known, clue) >= claimOn(*line, row, clue)) continue;
    held = {&row,
            std::move(causes),
            {clue.source, std::string(trim(std::string_view(text).substr(place, line->size())))},
            index,
            static_cast<std::size_t>(std::count(lower.data(), line->data(), '\n'))};
  }
  for (auto& [place, sighting] : byPlace) sightings.push_back(std::move(sighting));
}

// klog gives the level in one letter before the date and time, E0101 10:00:00, and a journal puts its own in front.
char klogLevelOf(std::string_view line) {
  for (std::size_t at = 0; at + 9 <= line.size(); at = std::min(line.find(' ', at), line.size()) + 1) {
    if (isDigits(line.substr(at + 1, 4)) && line[at + 5] == ' ' && line[at + 8] == ':') return line[at];
  }
  return ' ';
}

std::size_t gradeOf(const FailureModel& model, std::string_view line) {
  const std::string lower = lowercase(line);
  const auto words = std::ranges::find_if(model.errorWords, [&](const AnyOf& any) { return any.foundIn(lower); });
  auto grade = static_cast<std::size_t>(words - model.errorWords.begin());
  if (const char level = klogLevelOf(line); level == 'F' || level == 'E')
    grade = std::min<std::size_t>(grade, level == 'F' ? 0 : 1);
  return grade < model.errorWords.size() && !isTrace(line) && !model.routine.foundIn(lower) ? grade : kNoPlace;
}

std::optional<Quote> errorIn(const FailureModel& model, const Clue& clue) {
  const auto lines = linesOf(trim(clue.text));
  if (const auto index = errorLineOf(model, lines)) return Quote{clue.source, std::string(trim(lines[*index]))};
  if (clue.log || lines.empty() || model.routine.foundIn(lowercase(lines.back()))) return std::nullopt;
  return Quote{clue.source, std::string(trim(lines.back()))};
}

}  // namespace

void addVersionsIn(const FailureModel& model, std::string_view lowerText, Facts& facts) {
  for (const auto& sign : model.textSigns) {
    for (const auto& piece : sign.value.empty() ? std::span(sign.text.pieces) : std::span<const std::string>()) {
      const auto at = lowerText.find(piece);
      auto rest = at == kNoPlace ? "" : trim(lowerText.substr(at + piece.size(), 32));
      if (rest.starts_with('v')) rest.remove_prefix(1);
      rest = rest.substr(0, rest.find_first_not_of("0123456789."));
      if (rest.ends_with('.')) rest.remove_suffix(1);
      if (Version::parse(rest).count >= 2) facts.known.try_emplace(sign.fact, rest);
    }
  }
}

bool showsFailure(std::string_view lowerLine, const KnownFailure& row) {
  const auto holds = [&](const AnyOf& fragment) { return fragment.foundIn(lowerLine); };
  return std::ranges::all_of(row.text, holds) && !row.unless.foundIn(lowerLine) && !isTrace(lowerLine);
}

bool isMinorInKlog(std::string_view line) {
  const char level = klogLevelOf(line);
  return level == 'I' || level == 'W';
}

std::string conditionOf(const Cause& cause) {
  return openConditions(cause, [](const Condition&) { return std::nullopt; });
}

std::vector<Sighting> sightingsIn(const FailureModel& model, const Clues& clues, const Facts& facts) {
  std::string everything;
  for (const auto& clue : clues) everything.append(lowercase(clue.text)).append("\n");
  std::vector<Sighting> sightings;
  for (std::size_t index = 0; index < clues.size(); ++index)
    addSightings(model, clues[index], index, facts, everything, sightings);
  // Lines that are joined by mistake could match a row, so this is tried last.
  for (std::size_t index = 0; index < clues.size() && std::ranges::none_of(sightings, &Sighting::firm); ++index) {
    Clue joined = clues[index];
    joined.text = unwrapped(joined.text);
    std::vector<Sighting> more;
    if (joined.text != clues[index].text) addSightings(model, joined, index, facts, everything, more);
    std::ranges::copy_if(more, std::back_inserter(sightings), &Sighting::firm);
  }
  std::ranges::stable_sort(sightings, std::greater(), [](const Sighting& sighting) {
    const KnownFailure& row = *sighting.known;
    return std::tuple(sighting.firm(), !row.transient, !row.wrapper, sighting.causes.front().cause->confidence);
  });
  return sightings;
}

std::optional<std::size_t> errorLineOf(const FailureModel& model, const std::vector<std::string_view>& lines,
                                       std::size_t grades) {
  // One fault prints a burst of errors, of which the first is nearest to the cause. Earlier bursts were survived.
  constexpr std::size_t longestPause = 20;
  std::optional<std::size_t> chosen;
  std::size_t gravest = grades;
  std::size_t latest = 0;
  for (std::size_t index = 0; index < lines.size(); ++index) {
    const auto grade = gradeOf(model, trim(lines[index]));
    if (grade >= grades || grade > gravest) continue;
    if (grade < gravest || index - latest > longestPause) chosen = index;
    gravest = grade;
    latest = index;
  }
  return chosen;
}

Interpretation readingOf(const Sighting& sighting) {
  return {sighting.known, sighting.causes, sighting.firm(), {sighting.quote}};
}

Interpretation readClues(const FailureModel& model, const Clues& clues, const Facts& facts) {
  constexpr std::size_t mostQuotes = 4;
  const auto sightings = sightingsIn(model, clues, facts);
  Interpretation reading = sightings.empty() ? Interpretation() : readingOf(sightings.front());
  const auto quoted = [&](const Quote& quote) {
    return std::ranges::count(reading.quotes, quote.text, &Quote::text) > 0;
  };

  // A log says more than a status that only has an exit code.
  Clues byWorth = clues;
  std::ranges::stable_partition(byWorth, &Clue::log);
  for (const auto& clue : byWorth) {
    auto error = errorIn(model, clue);
    if (!error || quoted(*error) || reading.quotes.size() == mostQuotes || (reading.firm && clue.log)) continue;
    // An error that no row knows still says more than a row that only waits.
    const bool outranks = clue.log && reading.known != nullptr && reading.known->wrapper && reading.known->transient &&
                          sightingsIn(model, {{.text = error->text}}, facts).empty();
    if (outranks) reading = {.quotes = std::move(reading.quotes)};
    reading.quotes.insert(outranks ? reading.quotes.begin() : reading.quotes.end(), std::move(*error));
  }
  return reading;
}

}  // namespace preflight::rules
