#pragma once

#include <functional>

#include "rules/cluster/node_index.hpp"

namespace preflight::rules {

// A condition on a node's labels, and the labels that it looks at.
struct Selector {
  std::vector<std::string_view> keys;
  std::function<bool(const Node&)> matches;
  // Looks at the node's name, so no two nodes are alike to it.
  bool byName = false;

  // A nodeSelector map.
  static Selector ofLabels(View labels);
  // A pod's nodeSelector and required node affinity together.
  static Selector ofPod(View podSpec);
  Selector negated() const;
};

bool tolerates(View tolerations, const Taint& taint);

}  // namespace preflight::rules
