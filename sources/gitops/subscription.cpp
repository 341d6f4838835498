#include "sources/gitops/subscription.hpp"

#include <fmt/format.h>

#include "rules/base/json.hpp"
#include "sources/gitops/chart_version.hpp"

namespace preflight::gitops {

Json operatorOfSubscription(View subscription, const rules::Configuration& configuration) {
  const View spec = subscription["spec"];
  const auto start = spec["startingCSV"].str();
  // OLM moves on to the newest release of the channel, unless each step needs approval. "stable" names no series.
  const bool pinned = spec["installPlanApproval"].str() == "Manual" && contains(start, ".v");
  const auto wanted = pinned ? start.substr(start.find(".v") + 1) : spec["channel"].str();
  const Version release =
      Version::parse(wanted).count >= 2 ? resolveVersion(wanted, configuration, false).release : Version();
  const auto owner = fmt::format("{}{}{}", spec["name"].str(), release.known() ? ".v" : "", release.str());
  const Json container = {{"name", "gpu-operator"}, {"image", "nvcr.io/nvidia/gpu-operator"}};
  return {
      {"apiVersion", "apps/v1"},
      {"kind", "Deployment"},
      {"metadata",
       {{"name", "gpu-operator"}, {"namespace", rules::namespaceOf(subscription)}, {"labels", {{"olm.owner", owner}}}}},
      {"spec", {{"template", {{"spec", {{"containers", {container}}}}}}}}};
}

}  // namespace preflight::gitops
