#pragma once

#include <set>

#include "rules/base/json.hpp"
#include "rules/objects/kind.hpp"

namespace preflight::kube {

// Any tenant can make claims, and a cluster has one for each running pod. This picks the few that are worth
// remembering, within a bound. To the rules, one that is left out is unknown.
class ClaimSieve {
 public:
  static constexpr std::size_t kMostKept = 4096;

  // ResourceClaims or their templates.
  explicit ClaimSieve(rules::Kind kind) : kind_(kind) {}

  // The claim with only its name and NVIDIA's device classes, or null if it is not kept.
  Json keep(View claim);
  // Whether it had been kept.
  bool drop(View claim);
  void clear() { kept_.clear(); }

 private:
  rules::Kind kind_;
  std::set<std::string> kept_;
  bool overflowed_ = false;
};

}  // namespace preflight::kube
