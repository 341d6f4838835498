#include "rules/catalog/catalog.hpp"

namespace preflight::rules {

std::string_view toString(Confidence confidence) {
  return confidence == Confidence::High ? "high" : confidence == Confidence::Medium ? "medium" : "low";
}

const DriverRow* Catalog::driver(std::string_view name) const {
  const auto found = std::ranges::find(drivers, name, &DriverRow::name);
  return found != drivers.end() ? &*found : nullptr;
}

const OperatorRelease& Catalog::releaseAt(const Version& version) const {
  const auto later = std::ranges::upper_bound(releases, version, {}, &OperatorRelease::version);
  return later == releases.begin() ? *later : *std::prev(later);
}

const OperatorRelease* Catalog::releaseAfter(const Version& version,
                                             const std::function<bool(const OperatorRelease&)>& meets) const {
  const auto found =
      std::ranges::find_if(releases, [&](const auto& row) { return row.version > version && meets(row); });
  return found != releases.end() ? &*found : nullptr;
}

bool Release::has(Trait trait) const {
  return catalog->has(trait, version);
}

const Layout& Catalog::layout(std::string_view id) const {
  const auto found = std::ranges::find(layouts, id, &Layout::id);
  return found != layouts.end() ? *found : layouts.front();
}

}  // namespace preflight::rules
