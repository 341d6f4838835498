#pragma once

#include "rules/diagnosis/scene.hpp"

namespace preflight::rules {

// One finding for each cause, wherever it shows, with the earliest operand's first. Their candidates are in the order
// of their causes. `elsewhere` says what is known of a node that the context lacks.
Findings findingsOf(Faults faults, const Scene& scene, const Strings& secrets, const Facts& elsewhere = {});

// Its exact Helm values, with their placeholders.
Edits editsOf(const Cause& cause);
// A row's text, with words for its placeholders.
std::string withPlainWords(std::string text);

}  // namespace preflight::rules
