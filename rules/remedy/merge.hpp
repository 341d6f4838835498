#pragma once

#include "rules/remedy/judgement.hpp"

namespace preflight::rules {

// Applies one safe remedy after another, judging again each time, until none is left.
MergedValues mergeRemedies(const WhatIf& start);

}  // namespace preflight::rules
