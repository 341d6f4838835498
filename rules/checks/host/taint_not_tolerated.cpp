#include "rules/engine/context.hpp"
#include "rules/predict/driver.hpp"

namespace preflight::rules {
namespace {

void findUntoleratedTaints(const Context& context, Findings& findings) {
  const bool resource = context.subject() == Subject::NvidiaDriver;
  const bool dra = context.subject() == Subject::GpuCluster;
  const std::string_view field = resource ? "spec.tolerations" : "spec.daemonsets.tolerations";
  const NodeSet targets = resource ? DriverRequest::of(context).value_or(DriverRequest()).targets
                                   : context.targets(dra ? kDraDriver : kValidator);
  // A tainted node that is only guessed to have GPUs is most likely set aside for something else.
  if (targets.guessed() || (!resource && !dra && !context.policy().at("daemonsets").present())) return;

  // The operator's own pod templates have this one until a list replaces it.
  static const Json stock =
      Json::array({{{"key", "nvidia.com/gpu"}, {"operator", "Exists"}, {"effect", "NoSchedule"}}});
  const View written = context.object().at(field);
  const View tolerations = written.items().empty() ? View(stock) : written;
  const auto blocking = [&](const NodeProfile& node) {
    std::vector<Taint> taints = node.taints;
    std::erase_if(taints, [&](const Taint& taint) { return tolerates(tolerations, taint); });
    return taints;
  };
  const auto describeTaint = [&](const NodeProfile& node) {
    const auto taints = blocking(node);
    return taints.empty() ? std::string() : fmt::format("{}:{}", taints.front().key, taints.front().effect);
  };
  for (const auto& [name, nodes] : targets.by(describeTaint)) {
    Candidate wider{.note = context.madeByChart() ? "node-feature-discovery.worker.tolerations needs it too" : ""};
    if (written.items().empty()) wider.edits.push_back(appendTo("daemonsets.tolerations", stock.front()));
    for (const Taint& taint : blocking(nodes.first()))
      wider.edits.push_back(
          appendTo("daemonsets.tolerations", {{"key", taint.key}, {"operator", "Exists"}, {"effect", taint.effect}}));
    findings.push_back({
        .path = std::string(field),
        .subject = name,
        .message = fmt::format("the taint {} keeps the {} pods off {}, so the GPUs there would stay unusable",
                               clip(name), resource ? "driver" : "operator's", nodes.describe()),
        .candidates = {std::move(wider)},
        .advice = "lift the taint, or if those nodes are set aside, label them nvidia.com/gpu.deploy.operands=false",
        .nodes = nodes.affected(),
    });
  }
}

}  // namespace

Rule taintNotTolerated() {
  return {
      .id = "taint-not-tolerated",
      .summary = "A GPU node's taint keeps the operator's pods off it",
      .severity = "warning",
      .details =
          "The chart tolerates only nvidia.com/gpu. Taints that Kubernetes and autoscalers lift by themselves are "
          "ignored.",
      .symptoms = {"the operator's DaemonSets show DESIRED 0"},
      .fix = "Add the taint to daemonsets.tolerations, or to the NVIDIADriver's.",
      .checks = {{{Subject::ClusterPolicy, Subject::NvidiaDriver, Subject::GpuCluster},
                  findUntoleratedTaints,
                  {Kind::Node},
                  {Kind::NvidiaDriver}}},
  };
}

}  // namespace preflight::rules
