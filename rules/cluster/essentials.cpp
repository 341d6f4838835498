#include "rules/cluster/essentials.hpp"

#include "rules/cluster/node_profile.hpp"
#include "rules/cluster/pools.hpp"
#include "rules/objects/pod.hpp"

namespace preflight::rules {
namespace {

void copyFields(View from, Json& to, std::initializer_list<std::string_view> paths) {
  for (const auto path : paths) {
    if (const View value = from.at(path); value.present()) to.update(nested(path, copyOf(value)), true);
  }
}

template <typename Predicate>
void copyMetadata(View from, Json& to, const char* map, const Predicate& wanted) {
  for (const auto& [key, value] : from["metadata"][map].entries()) {
    if (wanted(key, View(value))) to["metadata"][map][key] = copyOf(value);
  }
}

void copyOwnAnnotations(View from, Json& to) {
  copyMetadata(from, to, "annotations", [](std::string_view key, View) {
    return key.starts_with("gpu-preflight/") ||
           isOneOf(key, {"meta.helm.sh/release-namespace", "argocd.argoproj.io/tracking-id"});
  });
}

bool isAddressLabel(std::string_view key, View value) {
  const auto parts = split(value.str(), '.');
  const auto name = lowercase(key.substr(key.find('/') + 1));
  return parts.size() == 4 && std::ranges::all_of(parts, isDigits) && (contains(name, "ip") || contains(name, "addr"));
}

// What changes with a node's health is kept only while it is amiss, so that a snapshot stays the same.
void keepHealthOfNode(View node, Json& kept) {
  if (node.at("spec.unschedulable").flag()) kept["spec"]["unschedulable"] = true;
  if (!isReady(node)) kept["status"]["conditions"].push_back({{"type", "Ready"}, {"status", "False"}});
  for (const auto& [resource, amount] : node.at("status.capacity").entries()) {
    const bool withheld = resource.starts_with("nvidia.com/") && amount != node.at("status.allocatable")[resource];
    if (withheld || (contains(resource, "gpu") && !resource.starts_with("nvidia.com/")))
      kept["status"]["capacity"][resource] = copyOf(amount);
  }
  for (const View taint : node.at("spec.taints").items()) {
    if (isAutoscalerTaint(taint))
      kept["spec"]["taints"].push_back({{"key", taint["key"].str()}, {"effect", taint["effect"].str()}});
  }
  copyOwnAnnotations(node, kept);
  if (annotationsOf(node)[kHamiAnnotation].present()) kept["metadata"]["annotations"][kHamiAnnotation] = "";
}

void keepOfNode(View node, Json& kept) {
  copyMetadata(node, kept, "labels", [](std::string_view key, View value) { return !isAddressLabel(key, value); });
  copyFields(
      node, kept,
      {"status.nodeInfo.architecture", "status.nodeInfo.containerRuntimeVersion", "status.nodeInfo.kernelVersion",
       "status.nodeInfo.kubeletVersion", "status.nodeInfo.operatingSystem", "status.nodeInfo.osImage"});
  // The other arguments name the server, and the rest of a provider ID names the account.
  Json arguments = Json::array();
  for (const auto* flag : {"--container-runtime-endpoint", "--default-runtime", "--data-dir", "-d"}) {
    if (const auto value = nodeArgument(node, flag); !value.empty()) arguments.insert(arguments.end(), {flag, value});
  }
  for (const auto* key : {"k3s.io/node-args", "rke2.io/node-args"}) {
    if (!arguments.empty() && annotationsOf(node)[key].present())
      kept["metadata"]["annotations"][key] = dump(arguments);
  }
  const auto provider = node.at("spec.providerID").str();
  if (contains(provider, "://")) kept["spec"]["providerID"] = provider.substr(0, provider.find("://") + 3);
  for (const auto& taint : lastingTaints(node)) {
    kept["spec"]["taints"].push_back({{"key", taint.key}, {"value", taint.value}, {"effect", taint.effect}});
  }
  for (const View handler : node.at("status.runtimeHandlers").items()) {
    kept["status"]["runtimeHandlers"].push_back({{"name", handler["name"].str()}});
  }
  for (const auto& [resource, amount] : node.at("status.allocatable").entries()) {
    if (resource.starts_with("nvidia.com/")) kept["status"]["allocatable"][resource] = copyOf(amount);
  }
}

// Of the variables, only these tell how pods get their GPUs.
void keepOfProvider(View daemonSet, Json& kept) {
  for (const View container : daemonSet.at("spec.template.spec.containers").items()) {
    Json own = {{"name", container["name"].str()}, {"image", container["image"].str()}};
    for (const auto* name : {"DEVICE_LIST_STRATEGY", "MIG_STRATEGY", "NVIDIA_VISIBLE_DEVICES"}) {
      if (const View value = container["env"].named(name)["value"]; value.present())
        own["env"].push_back({{"name", name}, {"value", value.text()}});
    }
    kept["spec"]["template"]["spec"]["containers"].push_back(std::move(own));
  }
  copyFields(daemonSet, kept,
             {"spec.template.spec.nodeSelector", "spec.template.spec.affinity", "spec.template.spec.tolerations",
              "spec.template.spec.runtimeClassName"});
}

bool saysNotReady(View condition) {
  return condition["type"].str() == "Ready" && condition["status"].str() == "False";
}

// User data may hold secrets, and the IDs of images name the account.
void keepOfNodeClass(View nodeClass, Json& kept) {
  if (stopsHostPlugin(nodeClass)) kept["spec"]["userData"] = "settings.kubelet-device-plugins.nvidia.enabled = false";
  copyFields(nodeClass, kept,
             {"spec.imageFamily", "spec.fipsMode", "spec.gpu.mode", "spec.security.trustedLaunch",
              "status.kubernetesVersion"});
  for (const auto* list : {"spec.amiSelectorTerms", "status.amis"}) {
    for (const View image : nodeClass.at(list).items()) {
      Json own = Json::object();
      copyFields(image, own, {"alias", "name", "ssmParameter"});
      slotAt(kept, list).push_back(std::move(own));
    }
  }
}

void keepOfOperator(View deployment, Json& kept) {
  const View container = operatorContainer(deployment);
  Json own = {{"name", container["name"].str()}, {"image", container["image"].str()}};
  // Only which default images it has been given matters, not what they are.
  for (const View variable : container["env"].items()) {
    if (variable["name"].str().ends_with("_IMAGE")) own["env"].push_back({{"name", variable["name"].str()}});
  }
  slotAt(kept, "spec.template.spec.containers").push_back(std::move(own));
  copyMetadata(deployment, kept, "labels", [](std::string_view key, View) { return key == "olm.owner"; });
}

void keepOfEvent(View event, Json& kept) {
  const auto firstOf = [&](std::initializer_list<std::string_view> paths) {
    const auto* found = std::ranges::find_if(paths, [&](auto path) { return event.at(path).present(); });
    return found != paths.end() ? copyOf(event.at(*found)) : Json();
  };
  // events.k8s.io has the same facts under other names.
  kept["involvedObject"] = firstOf({"involvedObject", "regarding"});
  kept["message"] = firstOf({"message", "note"});
  kept["lastTimestamp"] = firstOf({"series.lastObservedTime", "lastTimestamp", "deprecatedLastTimestamp", "eventTime"});
  kept["source"]["component"] =
      firstOf({"source.component", "deprecatedSource.component", "reportingComponent", "reportingController"});
  kept["source"]["host"] = firstOf({"source.host", "deprecatedSource.host", "reportingInstance"});
  copyFields(event, kept, {"reason", "type"});
}

// Each pod has one of its own, under a random name and last in its list.
void dropTokenVolume(Json& holder, const char* list) {
  const auto found = holder.find(list);
  if (found != holder.end() && found->is_array() && !found->empty() &&
      View(found->back())["name"].str().starts_with("kube-api-access-"))
    found->erase(found->size() - 1);
}

void copyMembers(View from, Json& to, std::initializer_list<const char*> members) {
  for (const auto* member : members) {
    if (from[member].present()) to[member] = copyOf(from[member]);
  }
}

}  // namespace

Json podShape(View pod, bool operand) {
  Json shape = {{"apiVersion", "v1"}, {"kind", "Pod"}, {"metadata", Json::object()}, {"spec", Json::object()}};
  const View spec = pod["spec"];
  copyMembers(pod["metadata"], shape["metadata"], {"namespace"});
  copyOwnAnnotations(pod, shape);
  copyMembers(spec, shape["spec"], {"runtimeClassName"});
  if (operand) {
    copyMembers(pod["metadata"], shape["metadata"], {"labels", "ownerReferences"});
    copyMembers(spec, shape["spec"], {"volumes"});
    dropTokenVolume(shape["spec"], "volumes");
  } else {
    copyMembers(spec, shape["spec"],
                {"nodeSelector", "tolerations", "resourceClaims", "schedulerName", "schedulingGates"});
    copyFields(pod, shape, {"spec.affinity.nodeAffinity"});
  }
  for (const auto* list : {"initContainers", "containers"}) {
    for (const View container : spec[list].items()) {
      Json kept = Json::object();
      copyMembers(container, kept, {"name", "image", "restartPolicy", "resources"});
      if (operand) copyMembers(container, kept, {"env", "volumeMounts"});
      for (const View variable : operand ? std::vector<View>() : container["env"].items()) {
        if (isOneOf(variable["name"].str(),
                    {"NVIDIA_VISIBLE_DEVICES", "NVIDIA_DRIVER_CAPABILITIES", "CUDA_VISIBLE_DEVICES"}))
          kept["env"].push_back(copyOf(variable));
      }
      dropTokenVolume(kept, "volumeMounts");
      shape["spec"][list].push_back(std::move(kept));
    }
  }
  return shape;
}

Json essentials(Kind kind, View object) {
  Json kept = {
      {"apiVersion", infoOf(kind).apiVersion}, {"kind", infoOf(kind).name}, {"metadata", {{"name", nameOf(object)}}}};
  if (infoOf(kind).namespaced) copyFields(object, kept, {"metadata.namespace"});
  switch (kind) {
    case Kind::Node:
      keepOfNode(object, kept);
      keepHealthOfNode(object, kept);
      break;
    case Kind::RuntimeClass:
      copyFields(object, kept, {"handler", "scheduling"});
      break;
    case Kind::Namespace:
      copyMetadata(object, kept, "labels",
                   [](std::string_view key, View) { return key == "pod-security.kubernetes.io/enforce"; });
      break;
    case Kind::ClusterPolicy:
    case Kind::NvidiaDriver:
    case Kind::GpuCluster:
      // One that is on its way out constrains nothing.
      if (object["metadata"]["deletionTimestamp"].present()) return nullptr;
      copyFields(object, kept,
                 {"metadata.labels", "metadata.uid", "metadata.creationTimestamp", "spec", "status.namespace"});
      copyOwnAnnotations(object, kept);
      break;
    case Kind::ConfigMap:
      copyFields(object, kept, {"data", "unread"});
      break;
    case Kind::ResourceQuota:
      copyFields(object, kept, {"spec.scopeSelector"});
      break;
    case Kind::Deployment:
      if (!operatorContainer(object).present()) return nullptr;
      keepOfOperator(object, kept);
      break;
    case Kind::DaemonSet:
      if (!isForeignDevicePlugin(object) && !isForeignDraDriver(object) && !runsGpuDiscovery(object) &&
          !runsNodeDiscovery(object))
        return nullptr;
      keepOfProvider(object, kept);
      break;
    case Kind::NodePool:
      if (object["metadata"]["deletionTimestamp"].present()) return nullptr;
      copyFields(object, kept,
                 {"spec.replicas", "spec.template.metadata.labels", "spec.template.spec.nodeClassRef",
                  "spec.template.spec.requirements", "spec.template.spec.taints"});
      if (std::ranges::any_of(object.at("status.conditions").items(), saysNotReady))
        kept["status"]["conditions"] = Json::array({{{"type", "Ready"}, {"status", "False"}}});
      break;
    case Kind::NodeClaim:
      copyFields(object, kept, {"metadata.creationTimestamp", "status.nodeName", "status.conditions"});
      copyMetadata(object, kept, "labels", [](std::string_view key, View) { return key == kNodePoolLabel; });
      break;
    case Kind::Ec2NodeClass:
    case Kind::AksNodeClass:
    case Kind::AutoModeNodeClass:
      keepOfNodeClass(object, kept);
      break;
    case Kind::Pod:
      // There are too many, and only an audit reads them. It keeps their shapes.
      return nullptr;
    case Kind::Event:
      keepOfEvent(object, kept);
      break;
    case Kind::HostFacts:
      return copyOf(object);
    case Kind::PriorityClass:
      break;
    case Kind::DeviceClass:
      copyFields(object, kept, {"spec.extendedResourceName"});
      break;
    case Kind::ClaimTemplate:
    case Kind::Claim:
      for (const auto& name : deviceClassesOf(object))
        slotAt(kept, kind == Kind::Claim ? "spec.devices.requests" : "spec.spec.devices.requests")
            .push_back({{"deviceClassName", name}});
      break;
    case Kind::ResourceSlice:
      if (object.at("spec.driver").str() != "gpu.nvidia.com") return nullptr;
      copyFields(object, kept, {"spec.driver", "spec.nodeName"});
      for (const View device : object.at("spec.devices").items())
        kept["spec"]["devices"].push_back({{"name", device["name"].str()}});
      break;
    case Kind::Crd:
      if (object.at("spec.group").str() != "nvidia.com") return nullptr;
      copyFields(object, kept, {"spec.group", "spec.names", "spec.versions"});
      break;
  }
  return kept;
}

}  // namespace preflight::rules
