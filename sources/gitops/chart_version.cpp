#include "sources/gitops/chart_version.hpp"

namespace preflight::gitops {
namespace {

// The first version that no longer starts with the first `count` numbers.
Version after(Version version, std::size_t count) {
  ++version.parts[count - 1];
  std::fill(version.parts.begin() + static_cast<std::ptrdiff_t>(count), version.parts.end(), 0);
  return version;
}

// A number that is left out, or is x or *, matches any.
bool meets(const Version& version, std::string_view relation, const Version& bound) {
  if (!bound.known()) return true;
  const std::size_t fixed = relation == "^" ? 1 : std::min<std::size_t>(bound.count, relation.starts_with('~') ? 2 : 3);
  const bool below = version < bound;
  const bool above = version >= after(bound, fixed);
  if (relation == "!=") return below || above;
  if (below) return relation.starts_with('<');
  return above ? relation.starts_with('>') : !isOneOf(relation, {"<", ">"});
}

// Nothing if it is no range.
std::optional<bool> satisfies(const Version& version, std::string_view range) {
  bool any = false;
  for (const auto alternative : split(range, '|')) {
    std::string terms = replaceAll(std::string(alternative), ",", " ");
    if (contains(terms, " - ")) terms = ">=" + replaceAll(terms, " - ", " <=");
    bool all = true;
    std::string relation;
    for (const auto term : split(terms, ' ')) {
      const auto number = std::min(term.find_first_not_of("<=>!~^"), term.size());
      relation += term.substr(0, number);
      if (number == term.size()) continue;
      const auto bound = Version::parse(replaceAll(replaceAll(lowercase(term.substr(number)), ".x", ""), ".*", ""));
      if (!bound.known() && !contains("*xX", term.substr(number, 1))) return std::nullopt;
      all = meets(version, std::exchange(relation, ""), bound) && all;
    }
    any = any || all;
  }
  return any;
}

}  // namespace

ChartVersion resolveVersion(std::string_view wanted, const rules::Configuration& configuration) {
  const rules::Catalog& catalog = configuration.catalog;
  wanted = trim(wanted);
  const auto exact = Version::parse(wanted.substr(wanted.starts_with('=') ? 1 : 0));
  if (exact.count == 3 && wanted.find_first_of(" |,") == std::string_view::npos) {
    if (catalog.has(rules::Trait::DatedRelease, exact) || catalog.releaseAt(exact).version == exact) return {exact};
    return {.remark = fmt::format("{} is no release of NVIDIA's chart", clip(wanted, 60)), .foreign = true};
  }
  const bool any = wanted.empty() || wanted == "latest";
  const auto range = any ? "*" : wanted;
  const auto what = any ? "no version is pinned" : fmt::format("the version is the range {}", clip(wanted, 60));
  if (!satisfies({}, range)) return {.remark = fmt::format("{} names no version", clip(wanted, 60))};
  if (const auto& stated = configuration.operatorVersion; stated.known() && *satisfies(stated, range))
    return {stated, fmt::format("{}, so it is judged as v{}, from --operator-version", what, stated.str())};
  for (auto row = catalog.releases.rbegin(); row != catalog.releases.rend(); ++row) {
    if (*satisfies(row->version, range))
      return {row->version, fmt::format("{}, so it is judged as {}, the catalog's newest match", what, row->name)};
  }
  return {.remark = fmt::format("{}, which no release in the catalog matches", what)};
}

}  // namespace preflight::gitops
