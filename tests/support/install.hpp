#pragma once

#include "tests/support/scenario.hpp"

namespace preflight::tests {

// Helm values, rendered by the chart's model and judged against a case's cluster, as `check --values` does.
struct Install {
  Install(View given, const Json& values);

  std::vector<Json> objects;
  // Those that the cluster holds, made from the values in `runs`.
  std::vector<Json> stored;
  bool renders = false;
  rules::Findings findings;
  Json offered;
};

}  // namespace preflight::tests
