#pragma once

#include "rules/cluster/node_set.hpp"
#include "rules/engine/context.hpp"

// Which upgrades and which nodes NVIDIA supports.
namespace preflight::rules {

// Without its patch level.
Version seriesOf(const Version& version);
// The last release of the series after that of this version, or null.
const OperatorRelease* lastOfNextSeries(const Catalog& catalog, const Version& version);

struct Unsupported {
  // Too old for the release, or dropped by it, which moving the nodes would fix; else too new, or never listed.
  bool outdated = false;
  bool system = false;
  // "Kubernetes 1.29", and "Kubernetes 1.32 to 1.36".
  std::string found;
  std::string wanted;
  NodeSet nodes;
};
// Nothing for a release whose matrix the catalog lacks.
std::vector<Unsupported> unsupportedAmong(const NodeSet& nodes, const Catalog& catalog, const Version& release);

// Whether a namespace that names no Pod Security level gets baseline.
bool enforcesBaselineByDefault(const Context& context);

}  // namespace preflight::rules
