#pragma once

#include "rules/install/what_if.hpp"

namespace preflight::rules {

// One difference between what the cluster runs and what the input asks for. It is information, and no finding.
struct Change {
  // "chart", or a section of the Helm values.
  std::string component;
  std::string from;
  std::string to;
  std::size_t nodeCount = 0;
  // Whole sentences.
  std::string effect;

  bool operator==(const Change&) const = default;
};

// Empty where the cluster does not hold the running install.
std::vector<Change> changesOf(const WhatIf& judged);

}  // namespace preflight::rules
