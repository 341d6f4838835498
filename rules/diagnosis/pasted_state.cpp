#include "rules/diagnosis/pasted_state.hpp"

#include <fmt/format.h>

#include "rules/diagnosis/node_health.hpp"
#include "rules/diagnosis/shapes.hpp"

namespace preflight::rules {
namespace {

void judgePastedNode(Scene& scene, const Node& node) {
  OperandPods pods;
  for (const auto& [name, pod] : scene.seen.pods) {
    if (pod.operand != nullptr && pod.node == node.name) pods.pods.push_back(&pod);
  }
  if (judgeKubelet(scene, node.name) || judgeChanges(scene, node, pods)) return;
  // A pod that is not Ready says more than a count of 0, and a node whose amounts were left out says nothing.
  if (node.profile->allocatable.empty() || !std::ranges::all_of(pods.pods, &ObservedPod::ready)) return;
  judgeOffers(scene, node, pods, *scene.model.operand("device plugin"));
}

// The operator's DaemonSets want no pod while their part is the host's, but every stack needs its plugin.
void findPluginWithoutNodes(Scene& scene) {
  for (const auto& [name, daemonSet] : scene.seen.providerSets) {
    if (daemonSet.provider->role != Provider::Role::Plugin || daemonSet.status.desired > 0) continue;
    scene.faults.push_back(
        {.rule = kOperandStalled,
         .subject = name.name,
         .object = name,
         .what = fmt::format("the DaemonSet {} wants no pod", clip(name.name)),
         .cause = "its affinity or nodeSelector matches no node, or it tolerates no GPU node's taints",
         .advice = daemonSet.provider->toSelect});
  }
}

// The last line that has the first of these words which the text has at all.
Quote lineAbout(const Fault& fault, const PastedText& text) {
  const auto lines = linesOf(text.text);
  Strings words{"Misscheduled", "Desired Number", fault.object.name};
  if (fault.rule == kNodeChangeStuck) words = {fault.subject, "paused-for-"};
  if (fault.rule == kGpusNotOffered)
    words = {fault.subject == "not ready" ? "Ready " : "nvidia.com/gpu:", "nvidia.com/"};
  if (fault.rule == kOperandStalled && !fault.subject.starts_with("misscheduled")) words.erase(words.begin());
  if (fault.rule == kOperandFailing) words = {fault.object.name};
  for (const auto& word : words) {
    for (auto line = lines.size(); line-- > 0;) {
      if (contains(lines[line], word))
        return {text.name, join(split(lines[line], ' '), " "), text.lineNumbers.at(line)};
    }
  }
  return {text.name, std::string(trim(lines.front())), text.lineNumbers.front()};
}

}  // namespace

Faults faultsOfPastedState(const Environment& environment, const PastedText& text, Facts& facts) {
  const Catalog& catalog = environment.configuration.catalog;
  StateBuilder builder(catalog, "are not in the text");
  Observations seen(catalog);
  for (const auto& object : text.objects) {
    builder.put(*kindOf(object), object);
    seen.add(*kindOf(object), object);
  }
  const auto cluster = builder.snapshot();
  const Environment partial{environment.configuration, *cluster, environment.now};
  const Context context(partial, View(), Subject::Stack);
  Scene scene(context, seen, {});
  scene.pasted = true;
  for (const auto& [name, status] : seen.nodes) judgePastedNode(scene, *context.node(name));
  findPluginWithoutNodes(scene);
  judgeShapes(scene);

  // A fragment of a Node shows what is there, and not what is missing.
  const Facts ofNode = seen.nodes.size() == 1 ? scene.factsOf(seen.nodes.begin()->first) : Facts();
  for (const auto* name :
       {"runtime", "runtimeVersion", "os", "root", "arch", "kernel", "gpu", "family", "driverVersion"}) {
    if (ofNode.known.contains(name)) facts.known.try_emplace(name, ofNode.known.at(name));
  }
  for (auto& fault : scene.faults) {
    fault.reading = {.quotes = {lineAbout(fault, text)}};
    fault.onlySymptom = true;
    fault.object = {std::string(kTextKind), "", text.name};
    if (fault.node == kUnnamedNode) fault.node.clear();
    if (fault.rule == kGpusNotOffered && !fault.pods.empty()) {
      fault.advice =
          "explain the log of the device plugin: kubectl logs -n {namespace} {pods} | gpu-preflight explain -";
      fault.arguments.clear();
    }
  }
  return std::move(scene.faults);
}

}  // namespace preflight::rules
