#include "rules/objects/pod.hpp"

#include <charconv>
#include <numeric>
#include "rules/base/image.hpp"
#include "rules/objects/kind.hpp"

namespace preflight::rules {
namespace {

// A resource of NVIDIA's, or one whose domain is a slip for that.
bool isMeantAsNvidias(std::string_view resource) {
  if (resource.starts_with("nvidia.com/")) return true;
  if (!resource.starts_with("nv") || !resource.ends_with("/gpu")) return false;
  const std::string domain(resource.substr(0, resource.find('/')));
  return isOneOf(domain, {"nvidia", "nvidia.io", "nvidia.org"}) || nearMiss(domain, {"nvidia.com"});
}

}  // namespace

Operand operandOf(View pod) {
  const View labels = labelsOf(pod);
  const View containers = pod["spec"]["containers"];
  const auto app = labels["app"].str();
  // Labels alone miss some: NVIDIADriver and OpenShift pods have their own, and old charts set few.
  if (containers.named(kDriverContainer).present() || app.starts_with("nvidia-driver-daemonset"))
    return Operand::Driver;
  if (containers.named(kToolkitContainer).present() || app == "nvidia-container-toolkit-daemonset") {
    return Operand::Toolkit;
  }
  if (isOneOf(app, {"nvidia-operator-validator", "nvidia-cuda-validator", "nvidia-device-plugin-validator"})) {
    return Operand::Validator;
  }
  if (app == "nvidia-device-plugin-daemonset") return Operand::DevicePlugin;
  if (app == "gpu-operator") return Operand::Operator;
  const bool other = labels["app.kubernetes.io/managed-by"].str() == "gpu-operator" ||
                     isOneOf(app, {"gpu-feature-discovery", "nvidia-dcgm", "nvidia-dcgm-exporter", "nvidia-mig-manager",
                                   "nvidia-node-status-exporter", "nvidia-device-plugin-mps-control-daemon"});
  return other ? Operand::Other : Operand::None;
}

PodTemplate podTemplateOf(View object) {
  const auto group = groupOf(object["apiVersion"].str());
  const auto kind = object["kind"].str();
  if (group.empty() && kind == "Pod") return {object, "spec"};
  if ((group == "apps" && isOneOf(kind, {"Deployment", "StatefulSet", "DaemonSet"})) ||
      (group == "batch" && kind == "Job")) {
    return {object.at("spec.template"), "spec.template.spec"};
  }
  if (group == "batch" && kind == "CronJob") {
    return {object.at("spec.jobTemplate.spec.template"), "spec.jobTemplate.spec.template.spec"};
  }
  return {};
}

std::vector<Container> containersOf(View podSpec) {
  std::vector<Container> containers;
  for (const auto* list : {"initContainers", "containers"}) {
    std::size_t index = 0;
    for (const View container : podSpec[list].items())
      containers.push_back({container, std::string(list).append("[").append(std::to_string(index++)).append("]")});
  }
  return containers;
}

std::int64_t wholeQuantity(View quantity) {
  const std::string text = quantity.text();
  std::int32_t number = 0;
  std::from_chars(text.data(), text.data() + text.size(), number);
  // The API server writes a thousand shared replicas as 1k.
  return text.ends_with('m') ? number / 1000 : std::int64_t{number} * (text.ends_with('k') ? 1000 : 1);
}

Amounts amountsOf(View resources) {
  Amounts amounts;
  for (const auto& [name, quantity] : resources.entries()) {
    if (isMeantAsNvidias(name)) amounts[name] = wholeQuantity(quantity);
  }
  return amounts;
}

std::int64_t totalOf(const Amounts& amounts) {
  return std::accumulate(amounts.begin(), amounts.end(), std::int64_t{0},
                         [](std::int64_t sum, const auto& entry) { return sum + entry.second; });
}

// Init containers run one at a time, beside the sidecars before them. Sidecars stay for the other containers.
Amounts requestsOf(View podSpec) {
  Amounts lasting;
  Amounts whileStarting;
  for (const std::string_view list : {"initContainers", "containers"}) {
    const View containers = podSpec[list];
    for (std::size_t index = 0; index < containers.itemCount(); ++index) {
      const View container = containers.item(index);
      const View resources = container["resources"];
      const bool stays = list == "containers" || container["restartPolicy"].str() == "Always";
      Amounts own = amountsOf(resources["limits"]);
      own.merge(amountsOf(resources["requests"]));
      std::erase_if(own, [](const auto& entry) { return entry.second <= 0; });
      if (stays && lasting.empty()) lasting.swap(own);
      for (const auto& [name, amount] : own) {
        if (stays) {
          lasting[name] += amount;
        } else {
          whileStarting[name] = std::max(whileStarting[name], lasting[name] + amount);
        }
      }
    }
  }
  for (const auto& [name, amount] : whileStarting) lasting[name] = std::max(lasting[name], amount);
  return lasting;
}

bool isPluginResource(std::string_view name) {
  return isOneOf(name, {"nvidia.com/gpu", "nvidia.com/gpu.shared"}) || name.starts_with("nvidia.com/mig-");
}

bool asksForGpu(View podSpec) {
  const auto isGpu = [](const View::Member& entry) {
    return isMeantAsNvidias(entry.first) && entry.second.text() != "0";
  };
  const auto asks = [&](View container) {
    const View resources = container["resources"];
    return std::ranges::any_of(resources["limits"].entries(), isGpu) ||
           std::ranges::any_of(resources["requests"].entries(), isGpu);
  };
  return std::ranges::any_of(podSpec["containers"].items(), asks) ||
         std::ranges::any_of(podSpec["initContainers"].items(), asks);
}

bool asksPluginWithoutClass(View podSpec) {
  return podSpec["runtimeClassName"].str().empty() &&
         std::ranges::any_of(requestsOf(podSpec), [](const auto& request) { return isPluginResource(request.first); });
}

bool asksSharingSchedulerAlone(View pod) {
  const auto asksVolcano = [](View container) {
    return container.at("resources.limits")["volcano.sh/vgpu-number"].present();
  };
  const View annotations = annotationsOf(pod);
  return (annotations["gpu-fraction"].present() || annotations["gpu-memory"].present() ||
          std::ranges::any_of(pod.at("spec.containers").items(), asksVolcano)) &&
         !asksForGpu(pod["spec"]);
}

bool namesNvidia(View podSpec) {
  return podSpec["runtimeClassName"].str().starts_with("nvidia") || asksForGpu(podSpec);
}

View controllerOf(View object) {
  for (const View owner : object["metadata"]["ownerReferences"].items()) {
    if (owner["controller"].flag()) return owner;
  }
  return {};
}

std::string_view nodeNameOf(View pod) {
  const View spec = pod["spec"];
  if (!spec["nodeName"].str().empty()) return spec["nodeName"].str();
  const auto terms =
      spec.at("affinity.nodeAffinity.requiredDuringSchedulingIgnoredDuringExecution.nodeSelectorTerms").items();
  for (const View term : terms) {
    for (const View field : term["matchFields"].items()) {
      const auto values = field["values"].items();
      if (field["key"].str() == "metadata.name" && field["operator"].str() == "In" && values.size() == 1) {
        return values.front().str();
      }
    }
  }
  return spec["nodeSelector"]["kubernetes.io/hostname"].str();
}

View operatorContainer(View deployment) {
  const View container = deployment.at("spec.template.spec.containers").named("gpu-operator");
  // AMD's operator has the same name.
  return contains(container["image"].str(), "rocm/") ? View() : container;
}

Strings deviceClassesOf(View claim) {
  const View spec = kindOf(claim) == Kind::ClaimTemplate ? claim.at("spec.spec") : claim["spec"];
  Strings classes;
  for (const View request : spec.at("devices.requests").items()) {
    // Each version of the API names the class in another place.
    std::vector<View> places = request["firstAvailable"].items();
    places.insert(places.end(), {request, request["exactly"]});
    for (const View place : places) {
      if (place["deviceClassName"].isString()) classes.push_back(place["deviceClassName"].text());
    }
  }
  return classes;
}

bool isForeignDraDriver(View daemonSet) {
  const auto isDriver = [](View container) {
    const auto path = ImageReference::parse(container["image"].str()).path;
    return contains(path, "dra-driver") && contains(path, "nvidia");
  };
  return groupOf(controllerOf(daemonSet)["apiVersion"].str()) != "nvidia.com" &&
         std::ranges::any_of(daemonSet.at("spec.template.spec.containers").items(), isDriver);
}

bool isForeignDevicePlugin(View daemonSet) {
  if (groupOf(controllerOf(daemonSet)["apiVersion"].str()) == "nvidia.com") return false;
  const View pod = daemonSet.at("spec.template");
  if (operandOf(pod) != Operand::None) return false;
  return pluginContainerOf(pod["spec"]).spec.present();
}

Container pluginContainerOf(View podSpec) {
  for (auto& container : containersOf(podSpec)) {
    const auto image = container.spec["image"].str();
    // GFD and the MPS daemon ship in the plugin's image under other container names.
    const auto name = container.spec["name"].str();
    if (container.path.starts_with("init") || !contains(image, "device-plugin") ||
        contains(name, "feature-discovery") || contains(name, "mps") || contains(name, "sidecar") ||
        name == "config-manager")
      continue;
    const auto path = ImageReference::parse(image).path;
    if (contains(path, "device-plugin") && (contains(path, "nvidia") || contains(name, "nvidia")))
      return std::move(container);
  }
  return {};
}

bool runsGpuDiscovery(View daemonSet) {
  return std::ranges::any_of(daemonSet.at("spec.template.spec.containers").items(), [](View container) {
    return contains(container["name"].str(), "gpu-feature-discovery") ||
           contains(container["image"].str(), "/gpu-feature-discovery");
  });
}

bool runsNodeDiscovery(View daemonSet) {
  return std::ranges::any_of(daemonSet.at("spec.template.spec.containers").items(), [](View container) {
    return contains(container["image"].str(), "node-feature-discovery");
  });
}

}  // namespace preflight::rules
