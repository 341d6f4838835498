#include "rules/predict/support.hpp"

namespace preflight::rules {
namespace {

void addVersionsOutside(const SupportedVersions& supported, std::string_view name, const NodeSet& nodes,
                        Version NodeProfile::*field, std::vector<Unsupported>& found) {
  const auto outside = [&](const NodeProfile& node) {
    const Version series = seriesOf(node.*field);
    const bool inside = series >= supported.oldest && (!supported.newest.known() || series <= supported.newest);
    return inside || !(node.*field).known() ? "" : series.str();
  };
  for (auto& [version, some] : nodes.by(outside)) {
    found.push_back({.outdated = Version::parse(version) < supported.oldest,
                     .found = fmt::format("{} {}", name, version),
                     .wanted = fmt::format("{} {} {}", name, supported.oldest.str(),
                                           supported.newest.known() ? "to " + supported.newest.str() : "or later"),
                     .nodes = std::move(some)});
  }
}

void addSystemsOutside(const std::vector<SupportRow>& rows, const SupportRow& row, const NodeSet& nodes,
                       std::vector<Unsupported>& found) {
  // OpenShift's own system is listed by the version of OpenShift.
  const auto outside = [&](const NodeProfile& node) {
    return node.os.version.empty() || node.os.id == "rhcos" || has(row.os, node.os.tag()) ? "" : node.os.tag();
  };
  for (auto& [tag, some] : nodes.by(outside)) {
    Strings kin;
    std::ranges::copy_if(row.os, std::back_inserter(kin),
                         [id = some.first().os.id](const std::string& listed) { return listed.starts_with(id); });
    const bool dropped =
        std::any_of(rows.data(), &row, [name = tag](const auto& older) { return has(older.os, name); });
    found.push_back({dropped, true, clip(tag), kin.empty() ? "an operating system that it lists" : join(kin, " or "),
                     std::move(some)});
  }
}

}  // namespace

Version seriesOf(const Version& version) {
  Version series(version.parts[0], version.parts[1]);
  series.count = std::min<std::size_t>(version.count, 2);
  return series;
}

const OperatorRelease* lastOfNextSeries(const Catalog& catalog, const Version& version) {
  const OperatorRelease* last = nullptr;
  for (const auto& release : catalog.releases) {
    if (last != nullptr && seriesOf(release.version) != seriesOf(last->version)) break;
    if (seriesOf(release.version) > seriesOf(version)) last = &release;
  }
  return last;
}

bool enforcesBaselineByDefault(const Context& context) {
  return context.allNodes().any(
      [&](const NodeProfile& node) { return has(context.catalog().baselineSystems, node.os.id); });
}

std::vector<Unsupported> unsupportedAmong(const NodeSet& nodes, const Catalog& catalog, const Version& release) {
  const auto& rows = catalog.upgrades.support;
  const auto row = std::ranges::find_if(rows, [&](const SupportRow& some) { return some.releases.contains(release); });
  std::vector<Unsupported> found;
  if (row == rows.end()) return found;
  addVersionsOutside(row->kubernetes, "Kubernetes", nodes, &NodeProfile::kubernetes, found);
  addVersionsOutside(row->containerd, "containerd",
                     nodes.where([](const NodeProfile& node) { return node.runtime == "containerd"; }),
                     &NodeProfile::runtimeVersion, found);
  addSystemsOutside(rows, *row, nodes, found);
  return found;
}

}  // namespace preflight::rules
