#include "rules/predict/driver_assessment.hpp"

namespace preflight::rules {
namespace {

using State = Availability::State;

Availability fromCatalog(const Context& context, const DriverRequest& request, const std::string& reference) {
  if (!request.stock() || request.byDigest()) return {};
  const auto tag = DriverTag::parse(ImageReference::parse(reference).tag);
  return availabilityOf(context.catalog(), tag, context.now());
}

void assess(const Context& context, const DriverRequest& request, const std::string& reference, const NodeSet& nodes,
            std::vector<DriverImage>& doubtful) {
  const auto answer = context.askRegistry(reference);
  if (answer && answer->state == ImageAnswer::State::Present) {
    if (answer->architectures.empty()) return;
    for (auto& [architecture, some] : nodes.by([](const NodeProfile& node) { return node.architecture; })) {
      if (has(answer->architectures, architecture)) continue;
      doubtful.push_back({reference,
                          std::move(some),
                          {State::Missing, fmt::format("the registry has it for {} but not for {}",
                                                       join(answer->architectures), clip(architecture))}});
    }
    return;
  }
  Availability availability;
  if (answer && answer->state == ImageAnswer::State::Missing) {
    availability = {State::Missing, "the registry answers 404 for it"};
  } else if (answer && (!request.stock() || request.byDigest())) {
    availability = {State::Unverified, fmt::format("the registry gave no answer: {}", answer->reason)};
  } else {
    availability = fromCatalog(context, request, reference);
  }
  if (availability.state != State::Published) doubtful.push_back({reference, nodes, std::move(availability)});
}

}  // namespace

std::vector<DriverImage> doubtfulDriverImages(const Context& context, const DriverRequest& request) {
  std::vector<DriverImage> doubtful;
  if (!versionFault(request).empty()) return doubtful;
  const auto referenceOf = [&](const NodeProfile& node) { return request.referenceFor(node, context.release()); };
  for (const auto& [reference, nodes] : request.targets.by(referenceOf))
    assess(context, request, reference, nodes, doubtful);
  // A Pod that names no node cannot pull a missing image on any.
  if (!request.podImage.empty() && nodeNameOf(context.object()).empty()) {
    assess(context, request, request.podImage, NodeSet(), doubtful);
  }
  return doubtful;
}

bool supportsGpu(const GpuLimit& limit, const Version& driver) {
  // A bare branch stands for whichever of its versions is newest.
  const Version newestOfBranch(driver.branch(), 9999);
  return !limit.drivers || limit.drivers->contains(driver.count == 1 ? newestOfBranch : driver);
}

bool concernsNode(const GpuLimit& limit, const NodeProfile& node) {
  return has(limit.families, node.gpuFamily) ||
         (!node.gpuProduct.empty() &&
          std::ranges::any_of(limit.products, [&](const auto& glob) { return matchesGlob(node.gpuProduct, glob); }));
}

Strings workingVersions(const Context& context, const DriverRequest& request) {
  const Catalog& catalog = context.catalog();
  std::set<std::string> systems;
  for (const auto& entry :
       request.targets.by([&](const NodeProfile& node) { return taggedOs(node.os, context.release()).tag(); })) {
    systems.insert(entry.first);
  }
  std::vector<const GpuLimit*> limits;
  for (const auto& limit : catalog.gpus) {
    if (request.targets.any([&](const NodeProfile& node) { return concernsNode(limit, node); }))
      limits.push_back(&limit);
  }

  // The rows are oldest first, so each branch ends up with its newest.
  std::map<std::uint32_t, const DriverRow*> newestByBranch;
  for (const auto& row : catalog.drivers) {
    if (!row.published.empty() &&
        std::ranges::all_of(systems, [&](const auto& os) { return has(row.published, os); }) &&
        std::ranges::all_of(limits, [&](const auto* limit) { return supportsGpu(*limit, row.version); })) {
      newestByBranch[row.version.branch()] = &row;
    }
  }
  // The same branch, then later ones, then earlier ones.
  const auto requested = Version::parse(request.version);
  const auto wanted =
      requested.known() ? requested : Version::parse(catalog.releaseAt(context.release().version).driver);
  const auto start = newestByBranch.lower_bound(wanted.branch());
  Strings versions;
  for (auto row = start; row != newestByBranch.end(); ++row) versions.push_back(row->second->name);
  for (auto row = std::make_reverse_iterator(start); row != newestByBranch.rend(); ++row)
    versions.push_back(row->second->name);
  versions.resize(std::min<std::size_t>(versions.size(), 3));
  return versions;
}

Json driverVersionValues(const DriverRequest& request, const std::string& version, bool precompiled) {
  Json driver = {{"version", version}};
  if (precompiled != request.precompiled) driver["usePrecompiled"] = precompiled;
  // A policy that gave the whole reference as its image needs the other two parts as well.
  if (request.settings["repository"].str().empty()) {
    const auto slash = request.repository.rfind('/');
    driver["repository"] = request.repository.substr(0, slash);
    driver["image"] = request.repository.substr(slash + 1);
  }
  return {{"driver", std::move(driver)}};
}

}  // namespace preflight::rules
