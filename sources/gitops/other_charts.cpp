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

bool limitsManyPods(std::string_view key) {
  return matchesAnyGlob(lowercase(key), {"*quota*", "*pool*", "*group*", "*range*", "spec"});
}

// `resources` says that a key on the way names resources. Other limits are those of a quota or a node pool.
void collectLimits(const SourcedValue& value, Repository& repository, bool inText, GpuLimits& found,
                   bool resources = false) {
  for (const auto& [key, member] : value.view().entries()) {
    if (key == "limits" && resources && std::ranges::any_of(member.entries(), isGpuRequest)) {
      found.maps.push_back(value[key]);
    } else if (member.isObject() || member.isArray()) {
      collectLimits(value[key], repository, inText, found,
                    (resources || contains(lowercase(key), "resource")) && !limitsManyPods(key));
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
  // Argo CD's parameters and helmfile's set entries.
  const std::string name = replaceAll(value["name"].view().text(), "\\", "");
  constexpr std::string_view limits = "resources.limits.";
  if (const auto at = name.find(limits); at != std::string::npos && !limitsManyPods(name.substr(0, at))) {
    const auto& kept = repository.keep({{{name.substr(at + limits.size()), value["value"].view().text()}}});
    if (std::ranges::any_of(View(kept.value).entries(), isGpuRequest))
      found.maps.emplace_back(kept.value, value["name"].writers());
  }
}

}  // namespace

bool mayHoldGpuRequests(View document, const File& file) {
  const bool values = document.isObject() && !document["apiVersion"].present() && !file.named && !isKustomization(file);
  return (values || isA(document, "", "ConfigMap") || formOf(document, &file) != nullptr) && !file.holdsSecrets &&
         (contains(file.source.text, "nvidia.com/") || contains(file.source.text, "\\.com/")) &&
         contains(file.source.text, "limits");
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
