#include "sources/gitops/chart_version.hpp"

namespace preflight::gitops {

ChartVersion resolveVersion(std::string_view wanted, const rules::Configuration& configuration) {
  const rules::Catalog& catalog = configuration.catalog;
  wanted = trim(wanted);
  const auto exact = Version::parse(wanted.substr(wanted.starts_with('=') ? 1 : 0));
  if (exact.count == 3 && wanted.find_first_of(" |,") == std::string_view::npos) {
    if (catalog.has(rules::Trait::DatedRelease, exact) || catalog.releaseAt(exact).version == exact) return {exact};
    return {.remark = fmt::format("{} is no release of NVIDIA's chart", clip(wanted, 60)), .foreign = true};
  }
  const bool any = wanted.empty() || wanted == "latest";
  const auto range = VersionRange::parse(any ? "*" : wanted, VersionRange::Syntax::Helm);
  const auto what = any ? "no version is pinned" : fmt::format("the version is the range {}", clip(wanted, 60));
  if (!range) return {.remark = fmt::format("{} names no version", clip(wanted, 60))};
  if (const auto& stated = configuration.operatorVersion; range->contains(stated))
    return {stated, fmt::format("{}, so it is judged as v{}, from --operator-version", what, stated.str())};
  for (auto row = catalog.releases.rbegin(); row != catalog.releases.rend(); ++row) {
    if (range->contains(row->version))
      return {row->version, fmt::format("{}, so it is judged as {}, the catalog's newest match", what, row->name)};
  }
  return {.remark = fmt::format("{}, which no release in the catalog matches", what)};
}

}  // namespace preflight::gitops
