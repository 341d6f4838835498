#pragma once

#include "rules/diagnosis/terminal_text.hpp"
#include "rules/engine/finding.hpp"

// From lines of text to the one that is the error, and its likely causes.
namespace preflight::rules {

// The circumstances of a failure, in lower case and by the names that causes ask for. What is missing is unknown.
struct Facts {
  std::map<std::string, std::string, std::less<>> known;
  // The ClusterPolicy's.
  View spec;

  void set(std::string_view name, std::string_view value) {
    if (!value.empty()) known[std::string(name)] = lowercase(value);
  }
};

// Takes the versions that a text names, such as that of the loaded kernel module, for facts that are still unknown.
void addVersionsIn(const FailureModel& model, std::string_view lowerText, Facts& facts);

// A status, an event or a log.
struct Clue {
  // "previous log of nvidia-driver-ctr in gpu-operator/driver-a".
  std::string source;
  std::string text;
  // Empty if it belongs to none, and nothing if that is not known, as in pasted text.
  std::optional<std::string> container;
  // Most of a log is routine, whereas a status or a warning is all to the point.
  bool log = false;
};
using Clues = std::vector<Clue>;

// A cause that the facts leave standing.
struct Possibility {
  const Cause* cause = nullptr;
  // What must hold for it, and nothing here shows. Completes "if ...".
  std::string condition;
  // With the versions that they name filled in. The fix is one that the facts allow.
  std::string text;
  std::string fix;
  // The operator runs the component whose settings the cause would change.
  bool settingsApply = true;
  // From the best: the text or the host shows it, the facts favour it, or nothing speaks for it.
  enum class Support { Shown, Favoured, Possible, Conditional };
  Support support = Support::Possible;
};
using Possibilities = std::vector<Possibility>;
// Its condition where nothing is known.
std::string conditionOf(const Cause& cause);

// A known failure on one line of one clue.
struct Sighting {
  const KnownFailure* known = nullptr;
  // The likeliest first.
  Possibilities causes;
  Quote quote;
  std::size_t clue = 0;
  // Of the clue, counting from 0.
  std::size_t line = 0;

  // It is neither a wrapper nor normal at the start.
  bool firm() const { return !known->wrapper && !known->transient && !known->afterToolkit; }
};

// The most telling first. No line counts for two rows.
std::vector<Sighting> sightingsIn(const FailureModel& model, const Clues& clues, const Facts& facts);

// The line of a log that most looks like its error, among the first `grades` lists of error words.
std::optional<std::size_t> errorLineOf(const FailureModel& model, const std::vector<std::string_view>& lines,
                                       std::size_t grades = 3);
bool showsFailure(std::string_view lowerLine, const KnownFailure& row);
bool isMinorInKlog(std::string_view line);

// What some clues come to.
struct Interpretation {
  // Null if no row knows the failure.
  const KnownFailure* known = nullptr;
  Possibilities causes;
  bool firm = false;
  // The error comes first. Empty if nothing looks like one.
  std::vector<Quote> quotes;
};
// Whether the evidence itself shows its first cause.
inline bool isShown(const Interpretation& reading) {
  return !reading.causes.empty() && reading.causes.front().support == Possibility::Support::Shown;
}
Interpretation readingOf(const Sighting& sighting);
Interpretation readClues(const FailureModel& model, const Clues& clues, const Facts& facts);

}  // namespace preflight::rules
