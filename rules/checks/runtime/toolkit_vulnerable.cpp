#include "rules/engine/context.hpp"

namespace preflight::rules {
namespace {

// It goes by the chart, because charts before v25.10 cannot start a toolkit from 1.18.
Candidate wayToToolkit(const Context& context, const Version& fixed) {
  const auto& releases = context.catalog().releases;
  const auto first =
      std::ranges::find_if(releases, [&](const auto& release) { return Version::parse(release.toolkit) >= fixed; });
  std::string chart = "a chart";
  if (first != releases.end()) {
    if (context.release().known && context.release().version >= Version::parse(first->name))
      return {
          .step = context.environment().install != nullptr
                      ? fmt::format("remove toolkit.version, as this chart's own toolkit is {} or later", fixed.str())
                      : fmt::format("set toolkit.version to v{} or later", fixed.str()),
          .effect = "restarts containerd"};
    // A later patch with the same toolkit has only fixes.
    const auto last = std::ranges::find(releases.rbegin(), releases.rend(), first->toolkit, &OperatorRelease::toolkit);
    chart = fmt::format("chart {} or later", last->name);
  }
  return {.step = fmt::format("use {} with its own toolkit, which must be {} or later", chart, fixed.str()),
          .effect = "restarts containerd, and a new chart can restart the driver and evict GPU pods"};
}

void findVulnerableToolkit(const Context& context, Findings& findings) {
  const Version toolkit = context.toolkitVersion();
  if (!context.policy().on("toolkit") || toolkit.count != 3 || context.runsNowhere(kToolkit)) return;
  const std::string_view mode = context.policy().on("cdi") ? "cdi" : "legacy";
  Strings advisories;
  Version fixed;
  for (const auto& row : context.catalog().vulnerabilities) {
    if (!row.toolkit.contains(toolkit) || !isOneOf(row.mode, {"", mode})) continue;
    advisories.push_back(row.id);
    fixed = std::max(fixed, row.fixed);
  }
  if (advisories.empty()) return;

  findings.push_back({
      .path = "spec.toolkit.version",
      .subject = toolkit.str(),
      .message =
          fmt::format("toolkit {} lets a hostile container image reach the host ({})", toolkit.str(), join(advisories)),
      .candidates = {wayToToolkit(context, fixed)},
  });
}

}  // namespace

Rule toolkitVulnerable() {
  return {
      .id = "toolkit-vulnerable",
      .summary = "The toolkit version has a published container escape",
      .severity = "warning",
      .details =
          "From NVIDIA's security bulletins, as of the catalog's date. The toolkit's own version counts, not the "
          "operator's.",
      .symptoms = {"CVE-2024-0132", "CVE-2025-23266"},
      .fix = "Upgrade the chart, and leave toolkit.version unset.",
      .checks = {{{Subject::ClusterPolicy}, findVulnerableToolkit, {}, {}, {Kind::Node}}},
      .advisory = true,
  };
}

}  // namespace preflight::rules
