#include "rules/checks/runtime/toolkit_repair.hpp"

namespace preflight::rules {
namespace {

// A stock containerd on the PATH is the kubelet's own.
NodeSet besideAnotherContainerd(const Context& context) {
  const NodeSet own = containerdTargets(context).where([&](const NodeProfile& node) {
    return !isOneOf(layoutOf(context.catalog(), node).id, {"stock", "probed"});
  });
  return context.probed(own, "containerdOnPath").where([](const NodeProfile& node) {
    return node.host().fact("containerdOnPath") == "yes" && node.host().fact("config") != host_format::kStockConfig;
  });
}

std::string secondContainerdOf(const NodeSet& nodes) {
  const Host& host = nodes.first().host();
  return fmt::format("{} ({})", host.docker ? "Docker's containerd" : "a second containerd",
                     clip(host.containerdOnPath));
}

void findTemplateAtRisk(const Context& context, Findings& findings) {
  const Catalog& catalog = context.catalog();
  if (!catalog.has(Trait::OverwritesTemplate, context.toolkitVersion()) ||
      !context.policy().value("toolkit", "RUNTIME_EXECUTABLE_PATH").empty())
    return;
  const NodeSet nodes = besideAnotherContainerd(context).where(
      [&](const NodeProfile& node) { return !layoutOf(catalog, node).config.empty(); });
  if (nodes.empty()) return;
  const Layout& layout = layoutOf(catalog, nodes.first());
  const bool certain = configOf(context) == layout.config &&
                       nodes.any([](const NodeProfile& node) { return node.host().stockConfigDisablesCri; });
  Finding& finding = findings.emplace_back(Finding{
      .severity = errorIf(certain),
      .path = "spec.toolkit.version",
      .subject = "template",
      .message =
          fmt::format("toolkit {} would read the settings of {} on {} and write them over the template of {}; {}",
                      context.toolkitVersion().str(), secondContainerdOf(nodes), nodes.describe(), layout.name,
                      certain ? "they turn CRI off, so containerd would not start again, and the node would be "
                                "down until the template is restored by hand"
                              : "containerd might not start again"),
      .candidates = {pathsCandidate(context, layout)},
      .advice = "remove the other containerd from those hosts; stopping it is not enough",
      .nodes = nodes.affected(),
      .refutable = true,
  });
  finding.candidates.front().note.clear();
}

void findOthersConfigAtRisk(const Context& context, Findings& findings) {
  if (!isOneOf(configOf(context), {"", host_format::kStockConfig})) return;
  const Catalog& catalog = context.catalog();
  // Under a wrong socket, that finding's remedy sets both paths.
  const NodeSet nodes = besideAnotherContainerd(context).where([&](const NodeProfile& node) {
    return layoutOf(catalog, node).config.empty() && !socketIsWrong(catalog, node, socketOf(context));
  });
  if (nodes.empty()) return;
  Finding& finding = findings.emplace_back(Finding{
      .path = "spec.toolkit.env",
      .subject = "stock config",
      .message = fmt::format("the toolkit would rewrite {}, which on {} belongs to {} and not to {}; that one may not "
                             "start again",
                             host_format::kStockConfig, nodes.describe(), secondContainerdOf(nodes),
                             layoutOf(catalog, nodes.first()).name),
      .advice = "give CONTAINERD_CONFIG the file that the kubelet's containerd reads, or remove the other containerd",
      .nodes = nodes.affected(),
  });
  if (const auto config = probedConfigOf(containerdTargets(context));
      !config.empty() && layoutOf(catalog, nodes.first()).detectsToolkit)
    finding.candidates = {{.edits = {setVariable("toolkit", kConfigVariable, config)}}};
}

}  // namespace

Rule containerdSecond() {
  return {
      .id = "containerd-second",
      .summary = "The toolkit would read or rewrite the config of a second containerd, such as Docker's",
      .severity = "error for toolkit 1.17 on MicroK8s beside a config that turns CRI off; otherwise a warning",
      .details =
          "Needs host facts. The toolkit runs the first containerd on its PATH, running or not, and by default "
          "edits /etc/containerd/config.toml. On k3s, RKE2, MicroK8s and k0s neither is the kubelet's.",
      .symptoms = {"invalid disabled plugin URI \"cri\" expect io.containerd.x.vx"},
      .fix = "Use another toolkit version on MicroK8s, and set CONTAINERD_CONFIG elsewhere; or remove Docker.",
      .checks = {{{Subject::ClusterPolicy}, findTemplateAtRisk, {Kind::Node}},
                 {{Subject::ClusterPolicy}, findOthersConfigAtRisk, {Kind::Node}}},
      .onHostFacts = true,
  };
}

}  // namespace preflight::rules
