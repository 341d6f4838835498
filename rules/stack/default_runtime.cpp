#include "rules/stack/default_runtime.hpp"

#include "rules/predict/toolkit_paths.hpp"

namespace preflight::rules {

OtherDefault otherDefaultRuntime(const Context& context, const NodeProfile& node) {
  const Policy& policy = context.policy();
  const Layout& layout = layoutOf(context.catalog(), node);
  if (contains(node.defaultRuntime, "nvidia") || node.runtime == "cri-o") return {};
  const bool operatorSetsIt = policy.configuresRuntime() && node.wants(kToolkit) && !layout.detectsToolkit;
  if (operatorSetsIt) {
    for (const auto* name : {"NVIDIA_RUNTIME_SET_AS_DEFAULT", "CONTAINERD_SET_AS_DEFAULT"}) {
      if (isTrue(policy.value("toolkit", name))) return {};
      if (isFalse(policy.value("toolkit", name)))
        return {fmt::format("the ClusterPolicy sets {} to false", name), true};
    }
    return {policy.on("cdi") ? "the operator leaves the default runtime alone while CDI is on" : "", true};
  }
  if (const auto& name = node.host().defaultRuntime; !name.empty()) {
    const bool nvidia = contains(name, "nvidia") || node.host().handlers.contains(name);
    return {nvidia ? "" : fmt::format("host facts show {} as the default runtime", clip(name))};
  }
  if (layout.detectsToolkit) return {fmt::format("{} keeps runc as its default runtime", layout.name), true};
  return {node.os.id == "talos" ? "Talos keeps runc as its default runtime" : "", true};
}

bool getsInjectedClass(const Context& context, View podSpec) {
  const View injected = context.find(Kind::RuntimeClass, "", context.configuration().injectedClass);
  if (!injected.present() || !asksPluginWithoutClass(podSpec)) return false;
  const View selector = injected.at("scheduling.nodeSelector");
  const auto conflicts = [&](const View::Member& label) {
    return podSpec["nodeSelector"][label.first].present() && podSpec["nodeSelector"][label.first] != label.second;
  };
  const NodeSet withoutHandler = context.allNodes().where([&](const NodeProfile& node) {
    // The operator's toolkit adds its handler to the nodes that a pool launches.
    const bool settled = node.allocatableGpu || (node.standIn && !context.policy().configuresRuntime());
    return settled && !node.handlers.empty() && !has(node.handlers, injected["handler"].str());
  });
  return std::ranges::none_of(selector.entries(), conflicts) &&
         withoutHandler.selectedBy(Selector::ofLabels(selector)).selectedBy(Selector::ofPod(podSpec)).empty();
}

std::string nvidiaClassOf(const Context& context) {
  if (context.policy().exists() || context.find(Kind::RuntimeClass, "", "nvidia").present())
    return std::string(context.policy().runtimeClass());
  for (const auto& [key, stored] : context.objects(Kind::RuntimeClass)) {
    if (isOneOf(stored.view()["handler"].str(), {"nvidia", "nvidia-container-runtime"}))
      return std::string(nameOf(stored.view()));
  }
  return "nvidia";
}

}  // namespace preflight::rules
