#pragma once

#include "webhook/cli/setup.hpp"

namespace preflight::cli {

// The manifests given to check.
struct Input {
  std::deque<manifest::Source> sources;
  // Those that rules judge.
  std::vector<manifest::Object> subjects;
  // What rules read of those that are about to be cluster state.
  std::vector<std::pair<rules::Kind, Json>> planned;
};

// Throws UserError, also when there is nothing to judge and that is not allowed.
Input readInput(const Arguments& arguments, const rules::Catalog& catalog);

}  // namespace preflight::cli
