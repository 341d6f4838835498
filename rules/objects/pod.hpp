#pragma once

#include "rules/base/text.hpp"
#include "rules/base/view.hpp"

namespace preflight::rules {

// The operator's pods, in the order in which each waits for the one before.
enum class Operand { None, Operator, Driver, Toolkit, Validator, DevicePlugin, Other };

inline constexpr std::string_view kDriverContainer = "nvidia-driver-ctr";
inline constexpr std::string_view kToolkitContainer = "nvidia-container-toolkit-ctr";

// Takes a Pod or a pod template.
Operand operandOf(View pod);
// The pod template of a Deployment, StatefulSet, DaemonSet, Job or CronJob, the Pod itself, or nothing.
struct PodTemplate {
  View pod;
  // The path of its spec in the object.
  std::string_view path;
};
PodTemplate podTemplateOf(View object);

bool asksForGpu(View podSpec);
// By a resource, or by its RuntimeClass.
bool namesNvidia(View podSpec);
View controllerOf(View object);
// A DaemonSet's pod has no nodeName when it is created; its node is in the affinity.
std::string_view nodeNameOf(View pod);

struct Container {
  View spec;
  // "initContainers[0]".
  std::string path;
};
std::vector<Container> containersOf(View podSpec);

// The operator's own container, if this Deployment is the operator's.
View operatorContainer(View deployment);
// The device classes that a ResourceClaim or its template asks for.
Strings deviceClassesOf(View claim);
// Whether a DaemonSet runs NVIDIA's DRA driver, and is not the operator's.
bool isForeignDraDriver(View daemonSet);
// Whether a DaemonSet runs an NVIDIA device plugin that the operator does not manage.
bool isForeignDevicePlugin(View daemonSet);

}  // namespace preflight::rules
