#include "sources/gitops/other_charts.hpp"

#include "rules/base/json.hpp"
#include "rules/objects/validation.hpp"
#include "sources/gitops/forms.hpp"
#include "sources/gitops/relevance.hpp"

namespace preflight::gitops {
namespace {

bool isGpuRequest(const View::Member& limit) {
  const auto amount = rules::quantityOf(limit.second);
  return limit.first.starts_with("nvidia.com/") && amount && *amount > 0;
}

void collectLimits(const SourcedValue& value, Repository& repository, bool inText, GpuLimits& found) {
  for (const auto& [key, member] : value.view().entries()) {
    // Limits that stand elsewhere are those of a quota or a node pool.
    if (lowercase(key).ends_with("resources") && std::ranges::any_of(member["limits"].entries(), isGpuRequest)) {
      found.maps.push_back(value[key]["limits"]);
    } else if (member.isObject() || member.isArray()) {
      collectLimits(value[key], repository, inText, found);
    } else if (!inText && key.starts_with("values") && contains(member.str(), "nvidia.com/")) {
      try {
        collectLimits(repository.parseText(value[key]), repository, true, found);
      } catch (const UserError& error) {
        rules::Skipped& record = found.unread.emplace_back(skippedFor(error, Gap::Part, value[key].location()));
        record.reason += ", so the GPU requests in these values were not judged";
      }
    }
  }
  for (const auto& item : value.items()) collectLimits(item, repository, inText, found);
}

}  // namespace

bool mayHoldGpuRequests(View document, const File& file) {
  const bool values = document.isObject() && !document["kind"].present() && !file.named && !isKustomization(file);
  return (values || isA(document, "", "ConfigMap") || formOf(document, &file) != nullptr) && !file.holdsSecrets &&
         contains(file.source.text, "nvidia.com/") && contains(file.source.text, "limits");
}

GpuLimits gpuLimitsIn(const SourcedValue& document, Repository& repository) {
  GpuLimits found;
  if (mayHoldGpuRequests(document.view(), *document.file())) collectLimits(document, repository, false, found);
  return found;
}

Json workloadAsking(View limits, View document) {
  Json container = {{"name", "main"}};
  for (const auto& limit : limits.entries()) {
    if (isGpuRequest(limit)) container["resources"]["limits"][limit.first] = copyOf(limit.second);
  }
  return {{"apiVersion", "v1"},
          {"kind", "Pod"},
          {"metadata", copyOf(document["metadata"])},
          {"spec", {{"containers", {container}}, {"tolerations", {{{"operator", "Exists"}}}}}}};
}

}  // namespace preflight::gitops
