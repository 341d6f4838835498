#include "rules/checks/runtime/toolkit_repair.hpp"
#include "rules/engine/context.hpp"

namespace preflight::rules {
namespace {

// /var/snap/microk8s/7665/args/... in place of .../current/args/...
bool pinsSnapRevision(std::string_view config, const Layout& layout) {
  auto parts = split(config, '/');
  const auto revision =
      std::ranges::find_if(parts, [](auto part) { return isDigits(part.substr(part.starts_with('x') ? 1 : 0)); });
  if (revision == parts.end()) return false;
  *revision = "current";
  return parts == split(layout.config, '/');
}

std::optional<Finding> otherSourceFault(const Context& context, const Layout& layout, const NodeSet& nodes) {
  const std::string sources = context.policy().value("toolkit", kSourceVariable);
  if (!context.catalog().has(Trait::ReadsConfigSource, context.toolkitVersion()) || !trim(sources).starts_with("file="))
    return std::nullopt;
  const auto fileOf = [](std::string_view source) { return normalPath(source.substr(source.find('=') + 1)); };
  const std::string named = fileOf(split(sources, ',').front());
  const std::string loaded = fileOf(layout.configSource);
  if (named == loaded) return std::nullopt;
  return Finding{.subject = std::string(kSourceVariable),
                 .message = fmt::format(
                     "{} names {}, but the containerd of {} on {} loads {}; the toolkit would build its settings "
                     "from the wrong file, and containerd might not start again",
                     kSourceVariable, clip(named), layout.name, nodes.describe(), loaded),
                 .candidates = {{.edits = {setVariable("toolkit", kSourceVariable, layout.configSource)}}}};
}

// For a distribution that renders its config from a template, which the toolkit must edit instead.
std::optional<Finding> templateFault(const Context& context, const Layout& layout, const NodeSet& nodes,
                                     const std::string& config) {
  Finding finding{.subject = config};
  if (pinsSnapRevision(config, layout)) {
    finding.message = fmt::format(
        "{} names one revision of the snap; after the next refresh, {} would read a template without "
        "the nvidia runtime",
        clip(config), nodes.describe());
  } else if (config != layout.config) {
    finding.severity = errorIf(nodes.count() == context.targets(kToolkit).count());
    finding.message = fmt::format(
        "{} on {} builds its containerd config from {}, but the toolkit would edit {}; GPU pods would "
        "fail with: no runtime for \"nvidia\" is configured",
        layout.name, nodes.describe(), layout.config, config.empty() ? "/etc/containerd/config.toml" : clip(config));
  } else if (context.catalog().has(Trait::ReadsConfigSource, context.toolkitVersion()) &&
             !hasFileSource(context.policy())) {
    finding.subject = kSourceVariable;
    finding.message = fmt::format(
        "unless {} starts with file= and no RUNTIME_CONFIG_SOURCES overrides it, toolkit {} copies unfilled "
        "placeholders or another containerd's settings "
        "into its drop-in; containerd on {} might not start again",
        kSourceVariable, context.toolkitVersion().str(), nodes.describe());
  } else {
    return otherSourceFault(context, layout, nodes);
  }
  finding.candidates = {pathsCandidate(context, layout)};
  // A repair travels whole with one finding: the socket's, if that is among its variables.
  const Variables additions = safeAdditions(context);
  finding.candidates[0].unasked = !additions.empty() && additions.front().name != kSocketVariable;
  return finding;
}

std::optional<Finding> strayConfigFault(const Context& context, const Layout& layout, const NodeSet& nodes,
                                        const std::string& config) {
  Finding finding{.subject = config};
  Candidate removal;
  for (const auto name : {kConfigVariable, std::string_view("RUNTIME_CONFIG")}) {
    if (context.policy().variable("toolkit", name).present()) removal.edits.push_back(removeVariable("toolkit", name));
  }
  if (layout.detectsToolkit && config.ends_with(".tmpl") && contains(config, "/agent/etc/containerd/")) {
    finding.message = fmt::format(
        "{} would replace the built-in template of {} on {}; that has cost nodes their network "
        "settings and their next restart",
        clip(config), layout.name, nodes.describe());
    removal.note = "the socket is enough; also delete the .tmpl file from any node where the toolkit already made it";
  } else if (const Layout* other = foreignLayout(context.catalog(), layout, config)) {
    finding.message =
        fmt::format("{} is a path of {}, which containerd on {} does not read; the nvidia runtime may never appear",
                    clip(config), other->name, nodes.describe());
    if (layout.id == "k0s")
      finding.advice = "set CONTAINERD_CONFIG to the file that the k0s guide names for this toolkit version";
  } else {
    return std::nullopt;
  }
  if (finding.advice.empty()) finding.candidates = {std::move(removal)};
  return finding;
}

// The toolkit writes no file that these distributions read: they find it by its place and its name.
void findUndetectedToolkit(const Context& context, Findings& findings) {
  const Policy& policy = context.policy();
  const auto directory = normalPath(policy.at("toolkit.installDir").str());
  const bool moved = !isOneOf(directory, {"", kToolkitDirectory});
  const bool renamed = !isOneOf(policy.runtimeClass(), {"nvidia", "nvidia-cdi", "nvidia-experimental"}) &&
                       isDnsLabel(policy.runtimeClass());
  if ((!moved && !renamed) || configOf(context).ends_with(".tmpl")) return;
  const NodeSet nodes = containerdTargets(context).where([&](const NodeProfile& node) {
    return layoutOf(context.catalog(), node).detectsToolkit && !has(node.handlers, policy.runtimeClass());
  });
  if (nodes.empty()) return;
  Candidate stock;
  if (moved) stock.edits.push_back(setValue("toolkit.installDir", kToolkitDirectory));
  if (renamed) stock.edits.push_back(setValue("operator.runtimeClass", "nvidia"));
  findings.push_back({
      .path = moved ? "spec.toolkit.installDir" : "spec.operator.runtimeClass",
      .subject = "undetected",
      .message = fmt::format("{} on {} finds the toolkit only in {} or on its PATH, and calls it nvidia; with this {}, "
                             "the handler {} may never appear",
                             layoutOf(context.catalog(), nodes.first()).name, nodes.describe(), kToolkitDirectory,
                             moved ? "installDir" : "runtimeClass", clip(policy.runtimeClass())),
      .candidates = {std::move(stock)},
      .advice = "add that handler to the distribution's own containerd template on those nodes",
      .nodes = nodes.affected(),
      .refutable = true,
  });
}

bool readsConfigAsItStands(const Context& context, const NodeProfile& node) {
  return isOneOf(layoutOf(context.catalog(), node).id, {"stock", "probed"});
}

void findUnreadConfig(const Context& context, Findings& findings) {
  const auto written = configOf(context);
  Strings edited{written.empty() ? std::string(host_format::kStockConfig) : written};
  if (context.release().has(Trait::RuntimeVariables)) {
    const auto dropIn = context.policy().value("toolkit", "RUNTIME_DROP_IN_CONFIG");
    edited.push_back(dropIn.empty() ? "/etc/containerd/conf.d/99-nvidia.toml" : normalPath(dropIn));
  }
  const auto otherConfigOn = [&](const NodeProfile& node) -> std::string_view {
    const Host& host = node.host();
    const auto isImported = [&](const std::string& path) { return matchesAnyGlob(path, host.imports); };
    const bool reaches = normalPath(host.fact("config")) == edited.front() || std::ranges::any_of(edited, isImported);
    // Under a wrong socket, that finding's remedy sets both paths.
    const bool judged = readsConfigAsItStands(context, node) && !node.closedSystem &&
                        !socketIsWrong(context.catalog(), node, socketOf(context));
    return judged && !reaches ? host.fact("config") : "";
  };
  const NodeSet targets = containerdTargets(context);
  for (const auto& [config, nodes] : targets.by(otherConfigOn)) {
    Finding& finding = findings.emplace_back(Finding{
        .path = "spec.toolkit.env",
        .subject = edited.front(),
        .message = fmt::format("containerd on {} reads {}, which does not import {}, the file that the toolkit would "
                               "edit; the nvidia runtime may never appear",
                               nodes.describe(), clip(config), clip(edited.front())),
        .advice = "import that file in containerd's config on those hosts",
        .nodes = nodes.affected(),
        .refutable = true,
    });
    if (nodes.count() == targets.count())
      finding.candidates = {{.edits = {setVariable("toolkit", kConfigVariable, config)}}};
  }
}

void findWrongConfig(const Context& context, Findings& findings) {
  const std::string config = configOf(context);
  const auto layoutId = [&](const NodeProfile& node) { return layoutOf(context.catalog(), node).id; };
  const NodeSet targets = containerdTargets(context).where([&](const NodeProfile& node) {
    // Facts about a containerd that reads its config as it stands leave nothing to guess.
    return !node.host().knows("config") || !readsConfigAsItStands(context, node);
  });
  for (const auto& [id, nodes] : targets.by(layoutId)) {
    const Layout& layout = context.catalog().layout(id);
    auto finding = layout.config.empty() ? strayConfigFault(context, layout, nodes, config)
                                         : templateFault(context, layout, nodes, config);
    if (!finding) continue;
    finding->path = "spec.toolkit.env";
    finding->nodes = nodes.affected();
    // The other faults strike only at the next restart.
    finding->refutable = finding->isError() || (layout.config.empty() && !config.ends_with(".tmpl"));
    findings.push_back(std::move(*finding));
  }
}

void findDroppedConfig(const Context& context, Findings& findings) {
  findDroppedRepair(context, kConfigRule, findings);
}

}  // namespace

Rule containerdConfig() {
  return {
      .id = std::string(kConfigRule),
      .summary = "The toolkit would edit a config that containerd does not read",
      .severity = "error for an unset or wrong config when every target is MicroK8s; otherwise a warning",
      .details =
          "MicroK8s renders its config from a template, which the toolkit must edit, and from toolkit 1.18 it must "
          "also be told where to read. The rule also finds another distribution's path, a .tmpl file on k3s or RKE2, "
          "and a pinned snap revision. Elsewhere, host facts show which file containerd reads.",
      .symptoms = {"failed to get sandbox runtime: no runtime for \"nvidia\" is configured"},
      .fix =
          "On MicroK8s, set CONTAINERD_CONFIG and RUNTIME_CONFIG_SOURCE; absent values are added where that is safe. "
          "Elsewhere, remove the path.",
      .checks = {{{Subject::ClusterPolicy}, findWrongConfig, {Kind::Node}},
                 {{Subject::ClusterPolicy}, findUnreadConfig, {Kind::Node}},
                 {{Subject::ClusterPolicy}, findUndetectedToolkit, {Kind::Node}},
                 {{Subject::ClusterPolicy}, findDroppedConfig, {}, {Kind::Node}}},
      .repairs = true,
  };
}

}  // namespace preflight::rules
