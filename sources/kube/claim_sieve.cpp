#include "sources/kube/claim_sieve.hpp"

#include "io/system/log.hpp"
#include "rules/cluster/state.hpp"
#include "rules/objects/pod.hpp"

namespace preflight::kube {

Json ClaimSieve::keep(View claim) {
  // As many as NVIDIA's driver has.
  constexpr std::size_t mostClasses = 5;
  // A claim made from a template is its pod's alone, and that pod names the template.
  if (kind_ == rules::Kind::Claim && rules::annotationsOf(claim)["resource.kubernetes.io/pod-claim-name"].present())
    return nullptr;
  const bool isTemplate = kind_ == rules::Kind::ClaimTemplate;
  Json requests = Json::array();
  std::set<std::string> classes;
  // A template's spec has the shape of a claim.
  for (const auto& name : rules::deviceClassesOf(isTemplate ? claim["spec"] : claim)) {
    if (name.ends_with(".nvidia.com") && classes.size() < mostClasses && classes.insert(name).second)
      requests.push_back({{"deviceClassName", name}});
  }
  if (requests.empty()) return nullptr;

  const auto& info = rules::infoOf(kind_);
  auto key = rules::StateBuilder::keyOf(kind_, claim);
  if (kept_.size() >= kMostKept && !kept_.contains(key)) {
    if (!std::exchange(overflowed_, true))
      logWarning("too many to keep; the rest are unknown", {{"kind", info.name}, {"kept", kMostKept}});
    return nullptr;
  }
  kept_.insert(std::move(key));
  Json kept = nested(isTemplate ? "spec.spec.devices.requests" : "spec.devices.requests", std::move(requests));
  kept.update({{"apiVersion", info.apiVersion},
               {"kind", info.name},
               {"metadata", {{"name", rules::nameOf(claim)}, {"namespace", rules::namespaceOf(claim)}}}});
  return kept;
}

bool ClaimSieve::drop(View claim) {
  return kept_.erase(rules::StateBuilder::keyOf(kind_, claim)) > 0;
}

}  // namespace preflight::kube
