#pragma once

#include "rules/remedy/impact.hpp"

namespace preflight::rules {

// A candidate that survived.
struct Proof {
  Candidate candidate;
  // What it leads to. A bare step leads to nothing that can be judged.
  std::shared_ptr<const WhatIf> whatIf;
  Impact impact;
  // The rules that would newly warn.
  RuleIds warnings;

  bool harmless() const { return impact.harm == Impact::Harm::None; }
};

// The candidates for a finding of one document that clear it and bring no new error, best first. None turns a
// component off where it works.
std::vector<Proof> prove(const WhatIf& whatIf, std::size_t index, const Finding& finding);

}  // namespace preflight::rules
