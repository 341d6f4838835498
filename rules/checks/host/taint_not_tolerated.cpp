#include "rules/engine/context.hpp"
#include "rules/predict/driver.hpp"
#include "rules/predict/plugin_setup.hpp"

namespace preflight::rules {
namespace {

// Beyond this, nodes are tainted one by one, and a finding for each taint would bury all others.
constexpr std::size_t kMostTaintsNamed = 5;

void findUntoleratedTaints(const Context& context, Findings& findings) {
  const bool resource = context.subject() == Subject::NvidiaDriver;
  const bool dra = context.subject() == Subject::GpuCluster;
  const std::string_view field = resource ? "spec.tolerations" : "spec.daemonsets.tolerations";
  const NodeSet targets = resource ? driverTargets(context) : context.targets(dra ? kDraDriver : kValidator);
  // A tainted node that is only guessed to have GPUs is most likely set aside for something else.
  if (targets.guessed() || (!resource && !dra && !context.policy().at("daemonsets").present())) return;

  const View written = context.object().at(field);
  const View tolerations = context.tolerations();
  const auto barriers = targets.barriers(tolerations, kMostTaintsNamed + 1);
  const auto report = [&](const std::string& subject, const std::string& cause, const NodeSet& nodes) -> Finding& {
    return findings.emplace_back(Finding{
        .path = std::string(field),
        .subject = subject,
        .message = fmt::format("{} the {} pods off {}, so the GPUs there would stay unusable", cause,
                               resource ? "driver" : "operator's", nodes.describe()),
        .advice = "remove the taint, or if those nodes are set aside, label them nvidia.com/gpu.deploy.operands=false",
        .nodes = nodes.affected(),
    });
  };
  const auto nameOfTaint = [](const Taint& taint) { return fmt::format("{}:{}", taint.key, taint.effect); };
  if (barriers.size() > kMostTaintsNamed) {
    const auto cause = fmt::format("more than {} different taints, such as {}, keep", kMostTaintsNamed,
                                   clip(nameOfTaint(barriers.front().first)));
    report("many taints", cause, targets.selectedBy(Selector::barring(tolerations))).advice = fmt::format(
        "add each to {}, or tolerate every taint there with the one entry `operator: Exists`; if those nodes are set "
        "aside, label them nvidia.com/gpu.deploy.operands=false",
        context.madeByChart() ? "daemonsets.tolerations" : field);
    return;
  }

  NodeBits reported;
  for (const auto& [taint, closed] : barriers) {
    const NodeSet nodes = closed.outside(reported);
    if (nodes.empty()) continue;
    reported |= nodes.bits();
    Candidate wider{.note = context.madeByChart() ? "node-feature-discovery.worker.tolerations needs it too" : ""};
    if (written.items().empty())
      wider.edits.push_back(appendTo("daemonsets.tolerations", copyOf(tolerations.items().front())));
    for (const auto& [other, theirs] : barriers) {
      if (!theirs.bits().meets(nodes.bits())) continue;
      wider.edits.push_back(
          appendTo("daemonsets.tolerations", {{"key", other.key}, {"operator", "Exists"}, {"effect", other.effect}}));
    }
    const auto name = nameOfTaint(taint);
    report(name, fmt::format("the taint {} keeps", clip(name)), nodes).candidates = {std::move(wider)};
  }
}

void findTaintsOfPlugin(const Context& context, Findings& findings) {
  const View podSpec = context.object().at("spec.template.spec");
  const NodeSet served = nodesOfDaemonSet(context, context.object());
  const NodeSet wanted = unservedGpuNodes(context).selectedBy(context.placing(podSpec));
  for (const auto& [taint, nodes] : wanted.barriers(podSpec["tolerations"], kMostTaintsNamed)) {
    const Json toleration = {{"key", taint.key}, {"operator", "Exists"}, {"effect", taint.effect}};
    Finding& finding = findings.emplace_back(Finding{
        .severity = errorIf(served.empty()),
        .path = "spec.template.spec.tolerations",
        .subject = fmt::format("{}:{}", taint.key, taint.effect),
        .message = fmt::format("the taint {}:{} keeps the device plugin off {}, so the GPUs there would stay unusable",
                               clip(taint.key), taint.effect, nodes.describe()),
        .nodes = nodes.affected()});
    if (context.judgesPluginChart()) finding.candidates = {{.edits = {appendTo("tolerations", toleration)}}};
    finding.advice = context.judgesPluginChart()
                         ? "remove the taint"
                         : fmt::format("add {} to its tolerations, and keep those that it has", clip(dump(toleration)));
  }
}

}  // namespace

Rule taintNotTolerated() {
  return {
      .id = "taint-not-tolerated",
      .summary = "A GPU node's taint keeps the operator's pods or the device plugin off it",
      .severity = "warning; an error for a stand-alone plugin that could run on no GPU node",
      .details =
          "The chart tolerates only nvidia.com/gpu. Taints that Kubernetes and autoscalers lift by themselves are "
          "ignored. More than five different taints make one finding.",
      .symptoms = {"the operator's DaemonSets show DESIRED 0"},
      .fix = "Add the taint to the tolerations of the chart, the NVIDIADriver or the plugin's DaemonSet.",
      .checks =
          {{{Subject::ClusterPolicy, Subject::NvidiaDriver, Subject::GpuCluster},
            findUntoleratedTaints,
            {Kind::Node},
            {Kind::NvidiaDriver}},
           {{Subject::DevicePlugin}, findTaintsOfPlugin, {Kind::Node}, {}, {Kind::DaemonSet, Kind::ClusterPolicy}}},
  };
}

}  // namespace preflight::rules
