#pragma once

#include <cstdint>
#include <map>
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

// By the name of an nvidia.com resource.
using Amounts = std::map<std::string, std::int64_t, std::less<>>;

// Of an extended resource, or any count that may have been saved as text.
std::int64_t wholeQuantity(View quantity);
Amounts amountsOf(View resources);
std::int64_t totalOf(const Amounts& amounts);
// What the scheduler must find for the pod.
Amounts requestsOf(View podSpec);
// Whether NVIDIA's device plugin may offer it. Other nvidia.com resources are for virtual machines or schedulers.
bool isPluginResource(std::string_view name);
bool asksForGpu(View podSpec);
// Whether it asks for one of the device plugin's resources, and names no RuntimeClass.
bool asksPluginWithoutClass(View podSpec);
// Takes a Pod or a pod template. KAI's annotations and Volcano's resources ask for a part of a GPU.
bool asksSharingSchedulerAlone(View pod);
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
// The plugin's own container in such a DaemonSet's pod. Its spec is absent if there is none.
Container pluginContainerOf(View podSpec);
// Whether a DaemonSet runs GPU Feature Discovery, or Node Feature Discovery.
bool runsGpuDiscovery(View daemonSet);
bool runsNodeDiscovery(View daemonSet);

}  // namespace preflight::rules
