#pragma once

#include "rules/install/what_if.hpp"

// The way into the library: findings with their remedies proven and their secrets hidden.
namespace preflight::rules {

// One set of Helm values, for the same chart version, that clears all that values can safely clear.
struct MergedValues {
  // Null if there is nothing to offer.
  Json values;
  // What must be done by hand first, and what applying them does.
  Strings steps;
  Strings effects;
};

struct Judgement {
  // For each document.
  std::vector<Findings> findings;
  MergedValues merged;
};

// Gives the findings of `evaluate` their remedies.
void giveRemedies(Findings& findings, const Document& document, const Environment& environment,
                  const Scope& scope = {});
Findings judge(const Document& document, const Environment& environment, const Scope& scope = {});
// Gives each document's findings their remedies. One for the chart's own must bring no new error in any document.
Judgement proveFixes(const WhatIf& judged);

}  // namespace preflight::rules
