#include "rules/predict/driver_assessment.hpp"

#include "rules/predict/host_driver.hpp"

namespace preflight::rules {
namespace {

using State = Availability::State;

// Another repository may hold images of the user's own making. Where the nodes run one of NVIDIA's tags now, it is
// more likely a mirror, which has no tag that NVIDIA lacks.
Availability inOtherRepository(const Context& context, const DriverRequest& request, const DriverTag& tag,
                               const NodeSet& nodes) {
  const Availability atNvidia = availabilityOf(context.catalog(), tag, context.now());
  if (atNvidia.state != State::Missing) return {};
  const auto stored = context.runningObject().at(request.versionPath).text();
  const auto runningTag = [&](const NodeProfile& node) {
    const auto& version = node.driverVersion.empty() ? node.formerDriverVersion : node.driverVersion;
    const DriverTag running{version.empty() ? stored : version, "",
                            taggedOs(node.formerOs.id.empty() ? node.os : node.formerOs, context.release())};
    return isPublished(context.catalog(), running) ? running.str() : "";
  };
  const auto running = nodes.by(runningTag);
  if (running.empty()) return {};
  return {State::Unverified,
          fmt::format("the cluster runs {}, one of NVIDIA's own tags, so this repository looks like a mirror, and {}",
                      running.begin()->first, atNvidia.reason)};
}

Availability fromCatalog(const Context& context, const DriverRequest& request, const std::string& reference,
                         const NodeSet& nodes) {
  if (request.byDigest()) return {};
  const auto tag = DriverTag::parse(ImageReference::parse(reference).tag);
  return request.stock() ? availabilityOf(context.catalog(), tag, context.now())
                         : inOtherRepository(context, request, tag, nodes);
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
    availability = fromCatalog(context, request, reference, nodes);
  }
  if (availability.state != State::Published) doubtful.push_back({reference, nodes, std::move(availability)});
}

std::vector<DriverImage> findDoubtfulImages(const Context& context) {
  std::vector<DriverImage> doubtful;
  const auto& request = DriverRequest::of(context);
  if (!request || !versionFault(*request).empty()) return doubtful;
  for (const auto& [reference, nodes] : request->byReference(context.release())) {
    // A pod that steps aside never pulls the image.
    if (const NodeSet pulling = withoutOwnDriver(nodes); !pulling.empty())
      assess(context, *request, reference, pulling, doubtful);
  }
  // A Pod that names no node cannot pull a missing image on any.
  if (!request->podImage.empty() && nodeNameOf(context.object()).empty()) {
    assess(context, *request, request->podImage, NodeSet(), doubtful);
  }
  return doubtful;
}

}  // namespace

const std::vector<DriverImage>& doubtfulDriverImages(const Context& context) {
  return context.once(findDoubtfulImages);
}

bool supportsGpu(const GpuLimit& limit, const Version& driver) {
  // A bare branch stands for whichever of its versions is newest.
  const Version newestOfBranch(driver.branch(), 9999);
  return !limit.drivers || limit.drivers->contains(driver.count == 1 ? newestOfBranch : driver);
}

bool concernsNode(const GpuLimit& limit, const NodeProfile& node) {
  // A driver passes over an old card beside a new one, so a limit must hold for them all.
  const Strings& probed = node.host().families;
  const auto isLimited = [&](const std::string& family) { return has(limit.families, family); };
  const bool named = std::ranges::any_of(probed, [](const std::string& family) { return !family.empty(); });
  return (named ? std::ranges::all_of(probed, isLimited) : isLimited(node.gpuFamily)) ||
         (!node.gpuProduct.empty() && matchesAnyGlob(node.gpuProduct, limit.products));
}

const KernelLimit* buildFault(const Catalog& catalog, const DriverRequest& request, const Version& driver,
                              const NodeProfile& node) {
  const auto barsOpenModules = [&](const GpuLimit& gpu) {
    return gpu.modules == "proprietary" && concernsNode(gpu, node);
  };
  const bool open = request.moduleType() == "open" || request.settings["useOpenKernelModules"].flag() ||
                    (request.moduleType().empty() && catalog.has(Trait::PrefersOpenModules, driver) &&
                     std::ranges::none_of(catalog.gpus, barsOpenModules));
  // The newest change that breaks the build names the version that clears them all.
  const KernelLimit* newest = nullptr;
  for (const std::size_t row : node.kernelLimits) {
    const KernelLimit& limit = catalog.kernels.at(row);
    if (limit.drivers.contains(driver) && !(limit.proprietaryOnly && open)) newest = &limit;
  }
  return newest;
}

Edits versionEdits(const DriverRequest& request, const std::string& version, bool precompiled) {
  Edits edits{setValue("driver.version", version)};
  if (precompiled != request.precompiled) edits.push_back(setValue("driver.usePrecompiled", precompiled));
  // An object that gave the whole reference as its image needs the other two parts as well.
  if (request.settings["repository"].str().empty()) {
    const auto slash = request.repository.rfind('/');
    edits.push_back(setValue("driver.repository", request.repository.substr(0, slash)));
    edits.push_back(setValue("driver.image", request.repository.substr(slash + 1)));
  }
  return edits;
}

}  // namespace preflight::rules
