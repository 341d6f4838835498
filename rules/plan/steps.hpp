#pragma once

#include "rules/plan/plan.hpp"

namespace preflight::rules {

// A step that has been solved.
struct Solved {
  const WhatIf& install;
  const PlanWish& wish;
  // The values that the user's own files and the installed release have.
  View given;
  // Unknown for an install.
  Version from;
  std::string ns;
  std::string helmRelease;
  // Counting from 1.
  std::size_t number = 0;
  // As the cluster has it before the first step.
  View storedPolicy;
};

// Gives a step its commands and notes, and takes secrets out of its values.
void renderStep(const Solved& solved, PlanStep& step, Strings& assumptions);

}  // namespace preflight::rules
