#include "rules/diagnosis/scene.hpp"
#include "rules/predict/node_facts.hpp"
#include "rules/stack/default_runtime.hpp"

// The facts on which causes and fixes state their conditions.
namespace preflight::rules {
namespace {

void addStackFacts(const Scene& scene, std::string_view name, Facts& facts) {
  const Policy& policy = scene.context.policy();
  const Node* node = scene.context.node(name);
  const bool withoutOperator =
      !scene.showsOperator() && (scene.standsAlone() || scene.context.known(Kind::ClusterPolicy));
  if (scene.showsOperator() || withoutOperator) facts.set("stack", withoutOperator ? "other" : "operator");
  if (scene.context.release().known) facts.set("release", scene.context.release().version.str());
  for (const auto* part : {"driver", "toolkit"}) {
    const OperandRow* operand = scene.model.operand(part);
    const auto label = node != nullptr ? node->profile->deployLabel(operand->label) : "";
    if (std::ranges::count(scene.operandPods(name), operand, &ObservedPod::operand) > 0) {
      facts.set(part, "operator");
    } else if (withoutOperator) {
      facts.set(part, "host");
    } else if (policy.exists()) {
      facts.set(part,
                policy.on(part) && (isOneOf(label, {"", "true"}) || contains(label, "paused")) ? "operator" : "host");
    }
  }
  if (policy.on("toolkit")) facts.set("toolkitVersion", policy.versionOf("toolkit").str());
  if (!policy.on("driver") || policy.usesDriverResource() || facts.known["driver"] != "operator") return;
  facts.set("driverVersion", policy.at("driver.version").text());
  if (const auto type = policy.at("driver.kernelModuleType").str(); type != "auto") facts.set("moduleType", type);
  if (policy.at("driver.useOpenKernelModules").flag()) facts.set("moduleType", "open");
}

// Where no node shows a GPU, the lack of a sign means nothing.
std::string_view hasGpu(const Context& context, const NodeProfile& node) {
  if (node.host().knows("gpuOnBus")) return node.host().fact("gpuOnBus");
  if (node.hasGpu()) return "yes";
  return context.allNodes().any([](const NodeProfile& other) { return other.hasGpu(); }) ? "no" : "";
}

void addNodeFacts(const Context& context, const Node& node, Facts& facts) {
  const NodeProfile& profile = *node.profile;
  if (profile.instance != nullptr) {
    facts.set("gpu", profile.instance->model);
    facts.set("family", profile.instance->family);
  }
  for (const auto* name :
       {"runtime", "runtimeVersion", "distribution", "cloud", "managed", "os", "root", "arch", "gpu", "family"})
    facts.set(name, factOfNode(context.catalog(), profile, name).value_or(""));
  facts.set("kernel", node.kernel);
  facts.set("hasGpu", hasGpu(context, profile));
  facts.set("offers", profile.allocatableGpu ? "yes" : "no");
  if (!facts.known.contains("driverVersion")) facts.set("driverVersion", profile.driverVersion);
  if (!facts.known.contains("moduleType")) facts.set("moduleType", profile.host().fact("moduleType"));
  if (contains(profile.defaultRuntime, "nvidia") || contains(profile.host().defaultRuntime, "nvidia"))
    facts.set("defaultRuntime", "nvidia");
  // With CDI, a pod that requests a GPU needs no NVIDIA runtime.
  if (!context.policy().on("cdi") && !otherDefaultRuntime(context, profile).reason.empty())
    facts.set("defaultRuntime", "other");
  for (const auto& [sign, value] : profile.host().facts) facts.set("host." + sign, value);
  // A node that serves shows that the fault is not everywhere.
  const NodeSet& gpuNodes = context.gpuNodes();
  if (gpuNodes.count() > 1)
    facts.set("spread", gpuNodes.any([](const NodeProfile& other) { return other.allocatableGpu; }) ? "some" : "all");
}

std::string_view requestOf(View podSpec, View container) {
  const View cuda = container["env"].named("CUDA_VISIBLE_DEVICES");
  const View visible = container["env"].named("NVIDIA_VISIBLE_DEVICES")["value"];
  const bool hidesFromCuda =
      cuda.present() && !cuda["valueFrom"].present() && isOneOf(cuda["value"].text(), {"", "-1"});
  if (hidesFromCuda || isOneOf(visible.str(), {"none", "void"})) return "hidden";
  if (totalOf(requestsOf(podSpec)) > 0 || !podSpec["resourceClaims"].empty()) return "gpu";
  return visible.present() ? "variable" : "nothing";
}

}  // namespace

Facts Scene::factsOf(std::string_view node) const {
  Facts facts{.spec = context.policy().object()["spec"]};
  addStackFacts(*this, node, facts);
  if (const Node* known = context.node(node)) addNodeFacts(context, *known, facts);
  return facts;
}

Facts Scene::factsOf(const ObservedPod& pod, std::string_view container) const {
  Facts facts = factsOf(pod.node);
  facts.set("container", container);
  facts.set("runtimeClass", pod.spec()["runtimeClassName"].str().empty() ? "unset" : "named");
  facts.set("pod", pod.operand != nullptr ? "operand" : (pod.provider != nullptr ? "plugin" : "workload"));
  if (pod.operand == nullptr && pod.provider == nullptr)
    facts.set("request", requestOf(pod.spec(), pod.spec()["containers"].named(container)));
  if (pod.provider == nullptr || showsOperator()) return facts;
  facts.set("stack", "other");
  for (const auto* part : {"driver", "toolkit"}) facts.set(part, "host");
  return facts;
}

}  // namespace preflight::rules
