#include "rules/predict/candidates.hpp"

#include "rules/predict/components.hpp"
#include "rules/predict/driver_assessment.hpp"

namespace preflight::rules {
namespace {

// Each is judged again, and one of so many nearly always serves.
constexpr std::size_t kMostDriversOffered = 3;

// The version that runs now, the newest of the same branch, of later branches, and of earlier ones.
Strings versionsByPreference(const Context& context, const DriverRequest& request,
                             const std::function<bool(const DriverRow&)>& suits) {
  const Catalog& catalog = context.catalog();
  Strings versions;
  const auto offer = [&](std::string_view name) {
    const DriverRow* row = catalog.driver(name);
    if (row != nullptr && !has(versions, name) && suits(*row)) versions.emplace_back(name);
  };
  offer(context.runningObject().at(request.versionPath).str());
  for (const auto& entry : request.targets.by([](const NodeProfile& node) { return node.driverVersion; }))
    offer(entry.first);

  const auto requested = Version::parse(request.version);
  const auto wanted =
      (requested.known() ? requested : Version::parse(catalog.releaseAt(context.release().version).driver)).branch();
  std::vector<const DriverRow*> rows;
  rows.reserve(catalog.drivers.size());
  for (const auto& row : catalog.drivers) rows.push_back(&row);
  std::ranges::reverse(rows);
  std::ranges::stable_sort(rows, {}, [&](const DriverRow* row) {
    const auto branch = row->version.branch();
    return std::pair(branch < wanted, branch < wanted ? wanted - branch : branch);
  });
  std::set<std::uint32_t> served;
  for (const DriverRow* row : rows) {
    if (versions.size() >= kMostDriversOffered) break;
    if (served.contains(row->version.branch()) || !suits(*row)) continue;
    served.insert(row->version.branch());
    offer(row->name);
  }
  return versions;
}

Candidate withVersion(const DriverRequest& request, const std::string& version, bool precompiled) {
  Candidate candidate{.edits = versionEdits(request, version, precompiled), .family = "driver version"};
  if (!request.stock()) candidate.step = fmt::format("copy that version's images to {}", clip(request.repository));
  return candidate;
}

}  // namespace

Candidates driverCandidates(const Context& context, const DriverRequest& request) {
  const Catalog& catalog = context.catalog();
  // No version helps a system that has no images, and none is needed where the host has a driver.
  NodeSet nodes = request.targets.where(
      [&](const NodeProfile& node) { return !request.stock() || neverPublished(catalog, node.os) == nullptr; });
  if (request.repository.empty() || (nodes.empty() && !request.targets.empty())) return {};
  if (!nodes.all([](const NodeProfile& node) { return node.showsHostStack(); }))
    nodes = nodes.where([](const NodeProfile& node) { return !node.showsHostStack(); });

  const auto kernels = request.precompiled ? nodes.byKernel() : std::map<std::string, NodeSet>();
  const auto hasImages = [&](const std::string& version, const std::string& kernel, const NodeSet& some) {
    return some.all([&](const NodeProfile& node) {
      const DriverTag tag{version, kernel, taggedOs(node.os, context.release())};
      return node.os.id.empty() ||
             (kernel.empty() ? isPublished(catalog, tag)
                             : availabilityOf(catalog, tag, context.now()).state == Availability::State::Published);
    });
  };
  std::size_t withKernel = 0;
  for (const auto& entry : kernels) withKernel += entry.second.count();
  const auto branchOf = [](const DriverRow& row) { return std::to_string(row.version.branch()); };
  const auto suitsGpus = [&](const DriverRow& row) {
    return std::ranges::all_of(catalog.gpus, [&](const GpuLimit& limit) {
      return supportsGpu(limit, row.version) ||
             !nodes.any([&](const NodeProfile& node) { return concernsNode(limit, node); });
    });
  };
  const auto builds = [&](const DriverRow& row) {
    return nodes.all(
        [&](const NodeProfile& node) { return buildFault(catalog, request, row.version, node) == nullptr; });
  };

  Candidates candidates;
  const auto suitsPrecompiled = [&](const DriverRow& row) {
    const auto isServed = [&](const auto& entry) { return hasImages(branchOf(row), entry.first, entry.second); };
    return !row.published.empty() && withKernel == nodes.count() && std::ranges::all_of(kernels, isServed) &&
           suitsGpus(row);
  };
  for (const auto& name : request.precompiled ? versionsByPreference(context, request, suitsPrecompiled) : Strings())
    candidates.push_back(withVersion(request, branchOf(*catalog.driver(name)), true));
  const auto suits = [&](const DriverRow& row) {
    return !row.published.empty() && hasImages(row.name, "", nodes) && suitsGpus(row) && builds(row);
  };
  for (const auto& name : versionsByPreference(context, request, suits))
    candidates.push_back(withVersion(request, name, false));
  std::erase_if(candidates, [&](const Candidate& candidate) {
    return View(candidate.edits.front().value).str() == request.version && candidate.edits.size() == 1;
  });
  return candidates;
}

Candidate turnOff(const Context& context, const Strings& sections, std::string_view step) {
  Candidate candidate{.step = std::string(step)};
  for (const auto& section : sections) candidate.edits.push_back(setValue(section + ".enabled", false));
  // The NRI plugin runs in the toolkit's pod.
  if (has(sections, "toolkit") && context.policy().nri())
    candidate.edits.push_back(setValue("cdi.nriPluginEnabled", false));
  return candidate;
}

Candidate withDriverForEachSystem(const Release& release, Candidate candidate) {
  candidate.edits.push_back(setValue(std::string(kDriverResourceKey), true));
  candidate.note = "NVIDIADriver objects run one DaemonSet for each OS";
  candidate.onlyCure = true;
  const auto* fit = release.catalog->releaseAfter(release.version, [&](const OperatorRelease& row) {
    return release.catalog->has(Trait::ImageForEachSystem, row.version);
  });
  if (!release.has(Trait::ImageForEachSystem) && fit != nullptr) {
    candidate.chartVersion = fit->name;
    candidate.note += ", which earlier charts cannot do, or do with the wrong image";
  }
  return candidate;
}

Candidate optOut(const NodeSet& nodes, const Strings& sections, std::string_view step) {
  DeployLabels labels{nodes};
  for (const auto& section : sections) labels.components.emplace_back(deployLabelOf(section));
  return {.step = std::string(step), .labels = std::move(labels)};
}

}  // namespace preflight::rules
