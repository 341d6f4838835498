#pragma once

#include "rules/diagnosis/audit.hpp"

namespace preflight::rules {

// Any text that a person hands over: a log, the output of kubectl, or a whole bug report.
struct PastedText {
  std::string name;
  // Lines may have been left out.
  std::string text;
  // For each line of the text, its number in the file.
  std::vector<std::size_t> lineNumbers;
  // The Nodes, Pods and DaemonSets that kubectl shows in it, as far as it does.
  std::vector<Json> objects;
};

// Finds the failures that the texts show, which are taken to come from one cluster.
Audit explainTexts(const Environment& environment, const std::vector<PastedText>& texts);

}  // namespace preflight::rules
