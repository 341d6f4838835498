#include "rules/engine/context.hpp"

namespace preflight::rules {
namespace {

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

  const auto& releases = context.catalog().releases;
  const auto first =
      std::ranges::find_if(releases, [&](const auto& release) { return Version::parse(release.toolkit) >= fixed; });
  findings.push_back({
      .path = "spec.toolkit.version",
      .subject = toolkit.str(),
      .message =
          fmt::format("toolkit {} lets a hostile container image reach the host ({})", toolkit.str(), join(advisories)),
      .candidates = {{.step =
                          fmt::format("use toolkit {} or later{}", fixed.str(),
                                      first == releases.end() ? "" : fmt::format(", as chart {} does", first->name)),
                      .effect = "restarts containerd"}},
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
      .fix = "Upgrade the chart, or set toolkit.version.",
      .checks = {{{Subject::ClusterPolicy}, findVulnerableToolkit, {}, {}, {Kind::Node}}},
      .advisory = true,
  };
}

}  // namespace preflight::rules
