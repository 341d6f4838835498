#include "rules/predict/host_driver.hpp"

namespace preflight::rules {
namespace {

bool leadsToLeftover(const Host& host, std::string_view handler) {
  const auto found = host.handlers.find(handler);
  return found != host.handlers.end() && found->second.binary.starts_with(host.toolkitFolder + "/");
}

void findLeftoverToolkits(const Context& context, Findings& findings) {
  const bool ownPodsSuffer = context.release().has(Trait::PodsAskForGpus);
  // An install replaces the folder, unless its own pods must start through it.
  const bool replaced = context.policy().on("toolkit") && !ownPodsSuffer;
  const auto folderOn = [&](const NodeProfile& node) {
    const Host& host = node.host();
    const auto leads = [&](const auto& handler) { return leadsToLeftover(host, handler.first); };
    const bool used = host.knows("handlers") ? std::ranges::any_of(host.handlers, leads) : !replaced;
    return host.fact("leftoverToolkit") == "yes" && used ? host.toolkitFolder : "";
  };
  for (const auto& [folder, nodes] : context.probed(hostDriverNodes(context), "leftoverToolkit").by(folderOn)) {
    // Without a module, its wrapper hands every container to runc.
    const bool stuck = ownPodsSuffer && nodes.any([](const NodeProfile& node) {
      return has(node.host().modules, "nvidia") && leadsToLeftover(node.host(), node.host().defaultRuntime);
    });
    findings.push_back({
        .severity = errorIf(stuck),
        .path = "spec.toolkit",
        .subject = folder,
        .message = fmt::format(
            "an earlier install left a toolkit in {} on {} that looks for the driver in {}, which is empty; {} with "
            "\"libnvidia-ml.so.1: cannot open shared object file\"{}",
            clip(folder), nodes.describe(), host_format::kDriverRoot,
            stuck ? "it is the default runtime, so this release's own pods would fail"
                  : "GPU containers that start through it fail",
            stuck ? ", the one that would replace it included"
                  : (replaced ? " until the toolkit pod replaces it" : "")),
        .advice = fmt::format("set root = \"/\" in {}/.config/nvidia-container-runtime/config.toml on those hosts",
                              clip(folder)),
        .nodes = nodes.affected(),
    });
  }
}

}  // namespace

Rule toolkitLeftover() {
  return {
      .id = "toolkit-leftover",
      .summary = "A toolkit from an earlier install points at an empty driver root",
      .severity = "error where it is the default runtime under v22.9.2 or earlier; otherwise a warning",
      .details =
          "Needs host facts. Uninstalling leaves the toolkit's folder, which alone is harmless. It matters once "
          "the host's driver has taken the place of the operator's and a runtime handler still leads there.",
      .symptoms = {"nvidia-container-cli.real: initialization error: load library failed: libnvidia-ml.so.1"},
      .fix = "Set root = \"/\" in the leftover's config.toml, or take its handler out of containerd's config.",
      .checks = {{{Subject::ClusterPolicy}, findLeftoverToolkits, {Kind::Node}, {}, {Kind::NvidiaDriver}}},
      .onHostFacts = true,
  };
}

}  // namespace preflight::rules
