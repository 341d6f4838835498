#include "rules/engine/context.hpp"

namespace preflight::rules {
namespace {

void findMissingClass(const Context& context, Findings& findings) {
  const PodTemplate workload = podTemplateOf(context.object());
  const auto name = workload.pod.at("spec.runtimeClassName").str();
  const bool pod = kindOf(context.object()) == Kind::Pod;
  // The API server checks a Pod's class before any webhook, so a miss here is only our cache lagging.
  if (name.empty() || (pod && context.behindApiServer()) || context.policy().createsClass(name)) return;
  const bool exists = context.find(Kind::RuntimeClass, "", name).present();
  const bool deleted = context.policy().deletesClass(name);
  if (exists && !deleted) return;
  // No chart of the plugin makes a class.
  const bool certain = pod || deleted || (context.subject() == Subject::DevicePlugin && !context.behindApiServer());

  Finding finding{.severity = errorIf(!exists && certain),
                  .path = fmt::format("{}.runtimeClassName", workload.path),
                  .subject = std::string(name),
                  .strict = !exists};
  if (deleted) {
    finding.message = fmt::format(
        "the ClusterPolicy runs in NRI mode, in which the operator deletes RuntimeClass {}; the API "
        "server would refuse these pods",
        clip(name));
    finding.advice = "remove runtimeClassName; under NRI, asking for nvidia.com/gpu is enough";
  } else {
    finding.message = fmt::format(
        "RuntimeClass {} does not exist{}; {}", clip(name),
        context.policy().exists() ? " and the ClusterPolicy will not create it" : "",
        pod ? "the API server would refuse this Pod" : "until it does, the API server would refuse the pods");
    finding.advice = context.policy().exists() && !context.policy().nri()
                         ? fmt::format("set runtimeClassName: {}, the policy's class, or create this one",
                                       clip(context.policy().runtimeClass()))
                         : "create the RuntimeClass, or remove runtimeClassName";
    if (!context.policy().exists() && !context.objects(Kind::GpuCluster).empty())
      finding.advice = "remove runtimeClassName; a GPUCluster makes no class, and needs none";
  }
  findings.push_back(std::move(finding));
}

}  // namespace

Rule runtimeClassMissing() {
  return {
      .id = "runtime-class-missing",
      .summary = "A workload names a RuntimeClass that will not exist",
      .severity =
          "error under NRI, and for a Pod or a device plugin in check; otherwise a warning, which strict mode denies",
      .details =
          "The class does not exist and no ClusterPolicy will create it. A workload gets only a warning because Helm "
          "applies classes after workloads. It is never raised on a ClusterPolicy: the operator creates its own class.",
      .symptoms = {"pod rejected: RuntimeClass \"nvidia\" not found"},
      .fix = "Name the policy's class, create the missing one, or under NRI name none.",
      .checks = {{{Subject::Workload, Subject::DevicePlugin},
                  findMissingClass,
                  {Kind::RuntimeClass, Kind::ClusterPolicy},
                  {},
                  {Kind::GpuCluster}}},
  };
}

}  // namespace preflight::rules
