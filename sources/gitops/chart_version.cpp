#include "sources/gitops/chart_version.hpp"
#include "rules/catalog/chart_model.hpp"

namespace preflight::gitops {

ChartVersion resolveVersion(std::string_view wanted, const rules::Configuration& configuration, bool ofPlugin) {
  const rules::Catalog& catalog = configuration.catalog;
  wanted = trim(wanted);
  const auto exact = Version::parse(wanted.substr(wanted.starts_with('=') ? 1 : 0));
  if (exact.count == 3 && wanted.find_first_of(" |,") == std::string_view::npos) {
    if (ofPlugin ? exact < Version::parse("1.0.0")
                 : catalog.has(rules::Trait::DatedRelease, exact) || catalog.releaseAt(exact).version == exact)
      return {exact};
    return {.remark = fmt::format("{} is no release of NVIDIA's chart", clip(wanted, 60)), .foreign = true};
  }
  const bool any = wanted.empty() || wanted == "latest";
  const auto range = VersionRange::parse(any ? "*" : wanted, VersionRange::Syntax::Helm);
  const auto what = any ? "no version is pinned" : fmt::format("the version is the range {}", clip(wanted, 60));
  if (!range) return {.remark = fmt::format("{} names no version", clip(wanted, 60))};
  if (const auto& stated = configuration.operatorVersion; !ofPlugin && range->contains(stated))
    return {stated, fmt::format("{}, so it is judged as v{}, from --operator-version", what, stated.str())};
  std::vector<Version> releases = rules::pluginChartModel().releases;
  if (!ofPlugin) {
    releases.clear();
    std::ranges::transform(catalog.releases, std::back_inserter(releases), [](const auto& row) { return row.version; });
  }
  for (auto release = releases.rbegin(); release != releases.rend(); ++release) {
    if (range->contains(*release))
      return {*release, fmt::format("{}, so it is judged as v{}, the catalog's newest match", what, release->str())};
  }
  return {.remark = fmt::format("{}, which no release in the catalog matches", what)};
}

}  // namespace preflight::gitops
