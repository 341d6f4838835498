#pragma once

#include "cli/report/report.hpp"

// A finding as people read it: what we saw, the cause and the fix, each once.
namespace preflight::report {

struct FindingLine {
  // "cause" or "fix"; empty where the line goes on from the one before.
  std::string label;
  std::string text;
  // A command, or a line of a log. It is shown as it is.
  bool verbatim = false;
};

// Unless `verbose`, the less likely causes are only counted.
std::vector<FindingLine> linesOf(const rules::Finding& finding, bool verbose);

// A finding, and the rule's finding that predicted it, if there is one. The two are shown as one.
struct ShownFinding {
  const LocatedFinding* entry = nullptr;
  const LocatedFinding* prediction = nullptr;
};

std::vector<ShownFinding> shownFindingsOf(const Report& report);

}  // namespace preflight::report
