#pragma once

#include "rules/diagnosis/pasted.hpp"

namespace preflight::rules {

// What a Node in a paste is called if the text leaves its name out.
inline constexpr std::string_view kUnnamedNode = "unnamed.node";

// The faults that the objects of a text show, by the same judgements as on a cluster. Adds what is known of its node.
Faults faultsOfPastedState(const Environment& environment, const PastedText& text, Facts& facts);

}  // namespace preflight::rules
