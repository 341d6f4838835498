#include "rules/engine/context.hpp"

namespace preflight::rules {
namespace {

void findNearMissesUnder(const Catalog& catalog, View map, const std::string& parent, Findings& findings) {
  const auto known = catalog.chartKeys.find(parent);
  if (known == catalog.chartKeys.end()) return;
  const auto qualified = [&](std::string_view key) {
    return parent.empty() ? std::string(key) : fmt::format("{}.{}", parent, key);
  };
  for (const auto& [key, value] : map.entries()) {
    // A key that resembles none may be newer than the catalog, or an umbrella chart's.
    if (const auto meant = nearMiss(key, known->second)) {
      findings.push_back({
          .path = qualified(key),
          .subject = qualified(key),
          .message = fmt::format(
              "the chart has no value {}, and Helm ignores unknown values without a word; the default would "
              "stay in force",
              clip(qualified(key))),
          .fix = fmt::format("rename it to {}", qualified(*meant)),
      });
    } else {
      findNearMissesUnder(catalog, value, qualified(key), findings);
    }
  }
}

void findMisspeltValues(const Context& context, Findings& findings) {
  findNearMissesUnder(context.catalog(), context.object()["values"], "", findings);
}

}  // namespace

Rule valuesKeyUnknown() {
  return {
      .id = "values-key-unknown",
      .summary = "A Helm value is a near miss of a real one",
      .severity = "warning",
      .details = "A misspelt value leaves no trace in the rendered chart, so this runs only in check --values.",
      .symptoms = {"driver.enable=false has no effect", "toolkit.envs has no effect"},
      .fix = "Rename the key.",
      .checks = {{{Subject::HelmValues}, findMisspeltValues}},
  };
}

}  // namespace preflight::rules
