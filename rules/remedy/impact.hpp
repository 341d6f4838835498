#pragma once

#include "rules/install/what_if.hpp"

namespace preflight::rules {

// What a candidate does to the nodes, besides clearing its finding.
struct Impact {
  // From least to worst. It takes a component from sound nodes that do not run it yet; or, on nodes where one works
  // now, it puts another in its place or turns it off.
  enum class Harm { None, Strands, Replaces, TurnsOff };
  Harm harm = Harm::None;
  // It restarts something on a node that works now.
  bool disturbs = false;
  // Each completes "This ...".
  Strings effects;
};

Impact impactOf(const Candidate& candidate, const Finding& finding, const WhatIf& before, const WhatIf& after);

}  // namespace preflight::rules
