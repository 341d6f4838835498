#include <algorithm>

#include "rules/stack/placement.hpp"

namespace preflight::rules {
namespace {

// As in nvidia/cuda:12.8.1-base, pytorch:2.7.0-cuda12.8-cudnn9 and vllm-openai:v0.9-cu128. Else unknown.
Version cudaOf(std::string_view reference) {
  if (!contains(reference, "cu")) return {};
  const auto image = ImageReference::parse(reference);
  if (image.path.ends_with("nvidia/cuda")) return Version::parse(image.tag);
  const std::string tag = replaceAll(replaceAll(lowercase(image.tag), "_", "-"), "cuda-", "cuda");
  for (const auto word : split(tag, '-')) {
    if (word.starts_with("cuda") && Version::parse(word.substr(4)).branch() < 100)
      return Version::parse(word.substr(4));
    if (word.size() == 5 && word.starts_with("cu") && isDigits(word.substr(2)))
      return Version::parse(fmt::format("{}.{}", word.substr(2, 2), word.substr(4)));
  }
  return {};
}

void findImagesForNewerDrivers(const Context& context, Findings& findings) {
  const auto [pod, path] = podTemplateOf(context.object());
  const auto& branches = context.catalog().providers.cudaDrivers;
  for (const auto& [container, place] : containersOf(pod["spec"])) {
    const Version cuda = cudaOf(container["image"].str());
    // Within one major version, a program runs on the driver that came with its first release.
    const auto first = branches.find(Version(cuda.branch(), 0));
    if (!cuda.known() || first == branches.end()) continue;
    const auto isTooOld = [&](std::string_view driver) {
      return Version::parse(driver).known() && Version::parse(driver).branch() < first->second;
    };
    const Placement placement = Placement::of(context, pod["spec"]);
    const NodeSet nodes = placement.nodes.where([](const NodeProfile& node) { return node.hasGpu(); });
    const NodeSet old = nodes.where([&](const NodeProfile& node) { return isTooOld(node.driverVersion); });
    // The operator is about to replace those drivers.
    const bool upgraded = context.policy().on("driver") &&
                          Version::parse(context.policy().at("driver.version").text()).branch() >= first->second;
    if (!placement.obstacle && !upgraded &&
        (!placement.pools.empty() || nodes.any([](const NodeProfile& node) { return node.driverVersion.empty(); })))
      context.noteBlindSpot("some nodes or pools do not show their driver's version", Skipped::Gap::Evidence);
    if (placement.obstacle || old.empty() || upgraded) continue;
    findings.push_back({.path = fmt::format("{}.{}.image", path, place),
                        .subject = container["image"].text(),
                        .message = fmt::format(
                            "the image's tag says CUDA {}, which needs driver {} or later, and the driver on {} is {}",
                            cuda.str(), first->second, old.describe(), clip(old.first().driverVersion)),
                        .advice = "use an image for an older CUDA, or upgrade the driver",
                        .nodes = old.affected(),
                        // A data centre GPU can run such an image if it holds NVIDIA's compatibility libraries.
                        .strict = totalOf(amountsOf(container.at("resources.limits"))) > 0 && placement.pools.empty() &&
                                  nodes.all([&](const NodeProfile& node) {
                                    return isTooOld(node.driverVersion) && contains(node.gpuProduct, "GeForce");
                                  })});
  }
}

}  // namespace

Rule cudaTooNew() {
  return {
      .id = "cuda-too-new",
      .summary = "A workload's image is for a newer CUDA than the nodes' driver supports",
      .severity = "warning, which strict mode denies if the pod could only run on GeForce GPUs with such a driver",
      .details =
          "The rule reads the CUDA version from the image's tag, and the driver from the label of GPU Feature "
          "Discovery. It compares major versions only: CUDA 12 needs driver 525, and CUDA 13 needs 580.",
      .symptoms = {"unsatisfied condition: cuda>=13.0", "CUDA driver version is insufficient for CUDA runtime version"},
      .fix = "Use an image for an older CUDA, or upgrade the driver.",
      .checks = {{{Subject::Workload},
                  findImagesForNewerDrivers,
                  {Kind::Node},
                  {},
                  {Kind::ClusterPolicy, Kind::ConfigMap, Kind::DaemonSet}}},
  };
}

}  // namespace preflight::rules
