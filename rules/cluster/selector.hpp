#pragma once

#include <functional>

#include "rules/cluster/node_index.hpp"

namespace preflight::rules {

// A condition on nodes, which the index answers without visiting them. What it is made from must outlive it.
struct Selector {
  std::function<NodeBits(const NodeIndex&)> select;

  // A nodeSelector map.
  static Selector ofLabels(View labels);
  // A pod's nodeSelector and required node affinity together.
  static Selector ofPod(View podSpec);
  // The same, where no operator will label the nodes.
  static Selector ofPodWithoutOperator(View podSpec);
  // The nodes that have a label, with a value that passes a test.
  static Selector ofLabel(std::string_view key, std::function<bool(std::string_view value)> test);
  // The nodes whose taints keep off a pod with these tolerations.
  static Selector barring(View tolerations);
  Selector negated() const;
};

// The terms of a pod's required node affinity, of which one must hold.
std::vector<View> affinityTermsOf(View podSpec);
bool tolerates(View tolerations, const Taint& taint);

// Visits each taint that these tolerations leave in force, by key and effect, with the nodes that it closes. It stops
// when `visit` returns false.
using BarrierVisitor = std::function<bool(std::string_view key, std::string_view effect, const NodeBits& nodes)>;
void forEachBarrier(const NodeIndex& index, View tolerations, const BarrierVisitor& visit);

}  // namespace preflight::rules
