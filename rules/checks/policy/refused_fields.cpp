#include "rules/checks/policy/refused_fields.hpp"

#include "rules/base/secrets.hpp"
#include "rules/chart/chart.hpp"
#include "rules/objects/validation.hpp"
#include "rules/predict/components.hpp"

namespace preflight::rules {
namespace {

constexpr std::string_view kDaemonSetRefused =
    "the API server would refuse the operator's DaemonSet, and its later steps would not run";
constexpr std::string_view kObjectRefused = "the API server would refuse this object";

// The nearest text that can be a label's value, or the last part of its key.
std::string asLabelValue(std::string_view text) {
  constexpr std::size_t longest = 63;
  std::string value;
  for (const char c : text) {
    if (value.size() == longest) break;
    if (isAlphanumeric(c) || (!value.empty() && contains("-_.", {&c, 1}))) {
      value += c;
    } else if (!value.empty() && value.back() != '-') {
      value += '-';
    }
  }
  while (!value.empty() && !isAlphanumeric(value.back())) value.pop_back();
  return value;
}

std::string keyAdvice(std::string_view key) {
  const auto slash = key.rfind('/');
  const auto prefix = slash == std::string_view::npos ? "" : lowercase(key.substr(0, slash));
  const auto name = asLabelValue(key.substr(slash + 1));
  if (name.empty()) return "remove that entry, or name it with letters and digits";
  return fmt::format("rename the key, for example to {}",
                     isDnsName(prefix) ? fmt::format("{}/{}", prefix, name) : name);
}

class FieldReview {
 public:
  FieldReview(const Context& context, Findings& findings)
      : context_(context), findings_(findings), object_(context.object()) {}

  void run() {
    const bool resource = context_.subject() == Subject::NvidiaDriver;
    podSettings(resource ? "spec" : "spec.daemonsets");
    for (const auto& component : enabledComponents(context_))
      container(component.section.empty() ? "spec" : fmt::format("spec.{}", component.section));
    if (resource) return nvidiaDriver();
    exporterService();
    for (const auto* path :
         {"spec.hostPaths.rootFS", "spec.hostPaths.driverInstallDir", "spec.hostPaths.kubeletRootDir"})
      hostPath(path);
    context_.subject() == Subject::GpuCluster ? gpuCluster() : clusterPolicy();
  }

 private:
  // `instead` is a value that would do, if one suggests itself.
  void fault(const std::string& path, std::string_view what, std::string_view result = kDaemonSetRefused,
             const Json& instead = nullptr, const std::string& advice = "") {
    if (what.empty() || findings_.size() >= kMostFindingsPerCheck) return;
    const auto name = clip(path.substr(path.starts_with("spec.") ? 5 : 0));
    Finding& finding = findings_.emplace_back(
        Finding{.severity = Severity::Error,
                .path = clip(path),
                .subject = fmt::format("{} {}", path, what),
                .message = fmt::format("{} {}; {}", name, what, result),
                .advice = advice.empty() ? fmt::format("correct {}: it {}", name, what) : advice});
    if (instead.is_null()) return;
    const auto key = Chart(context_.catalog(), context_.release().version).keyOf(object_["kind"].str(), path);
    if (!key.empty()) finding.candidates = {{.edits = {setValue(key, instead)}}};
  }

  void choice(const std::string& path, std::initializer_list<std::string_view> choices, std::string_view result) {
    const auto value = object_.at(path).str();
    if (value.empty() || isOneOf(value, choices)) return;
    const auto meant = nearMiss(value, Strings(choices.begin(), choices.end()));
    fault(path, fmt::format("must be one of {}", join(choices)), result, meant ? Json(*meant) : Json());
  }

  void labels(const std::string& path) {
    for (const auto& [key, value] : object_.at(path).entries()) {
      // The operator keeps these two for itself.
      if (context_.subject() == Subject::ClusterPolicy && isOneOf(key, {"app", "app.kubernetes.io/part-of"})) continue;
      if (!isLabelKey(key))
        fault(fmt::format("{}.{}", path, key), "must be a valid label key", kDaemonSetRefused, nullptr, keyAdvice(key));
      if (!isLabelValue(value.str())) labelValue(path, key, value.str());
    }
  }

  void labelValue(const std::string& map, const std::string& key, std::string_view value) {
    const auto path = fmt::format("{}.{}", map, key);
    constexpr std::string_view what = "must be a label value: up to 63 letters, digits, dots, dashes and underscores";
    if (map.ends_with(".nodeSelector")) {
      return fault(path, what, kDaemonSetRefused, nullptr,
                   fmt::format("select by one value that the nodes have; `{}` shows them",
                               shellCommand({"kubectl", "get", "nodes", "-L", clip(key)})));
    }
    // Rewritten, a login would no longer be recognised and hidden.
    const auto nearest = hideSecrets(value) == value ? asLabelValue(value) : "";
    const std::string annotate = "move the entry to the annotations beside it, which may hold any text";
    // An edit's key is split at its dots.
    if (!nearest.empty() && !contains(key, ".")) return fault(path, what, kDaemonSetRefused, nearest, annotate);
    fault(path, what, kDaemonSetRefused, nullptr,
          nearest.empty() ? annotate : fmt::format("write it as {}, or {}", nearest, annotate));
  }

  void podSettings(const std::string& path) {
    const View settings = object_.at(path);
    labels(path + ".labels");
    for (const auto& [key, value] : settings["annotations"].entries()) {
      if (!isLabelKey(lowercase(key)))
        fault(fmt::format("{}.annotations.{}", path, key), "must be a valid annotation key", kDaemonSetRefused, nullptr,
              keyAdvice(key));
    }
    std::size_t index = 0;
    for (const View toleration : settings["tolerations"].items()) {
      if (const auto what = toleration.isObject() ? tolerationFault(toleration) : ""; !what.empty())
        fault(fmt::format("{}.tolerations[{}]", path, index), what);
      ++index;
    }
    const auto priority = settings["priorityClassName"].str();
    if (!priority.empty() && !isDnsName(priority))
      fault(path + ".priorityClassName", "must be a valid Kubernetes name", kDaemonSetRefused, nullptr,
            "name a class that `kubectl get priorityclasses` lists, such as system-node-critical");
  }

  void container(const std::string& path) {
    const View settings = object_.at(path);
    if (const auto what = resourcesFault(settings["resources"]); !what.empty()) fault(path + ".resources", what);
    std::size_t index = 0;
    for (const View variable : settings["env"].items()) {
      const View name = variable["name"];
      // The name is left out, since NAME=VALUE would be printed whole.
      if (name.isString() && (name.str().empty() || contains(name.str(), "=")))
        fault(fmt::format("{}.env[{}]", path, index), "must have a name, without an equals sign", kDaemonSetRefused,
              nullptr, "give the variable as two fields, name and value");
      ++index;
    }
    for (const auto* probe : {"startupProbe", "livenessProbe"}) {
      if (settings[probe]["successThreshold"].integer().value_or(1) > 1)
        fault(fmt::format("{}.{}.successThreshold", path, probe), "must be 1", kDaemonSetRefused, 1);
    }
  }

  void hostPath(const std::string& path) {
    if (has(split(object_.at(path).str(), '/'), ".."))
      fault(path, "must not contain ..", kDaemonSetRefused, nullptr, "write the absolute path that it leads to");
  }

  void exporterService() {
    if (!object_.at("spec.dcgmExporter.enabled").flag(true)) return;
    constexpr std::string_view result =
        "the API server would refuse the exporter's Service, and the operator's later steps would not run";
    choice("spec.dcgmExporter.service.type", {"ClusterIP", "NodePort", "LoadBalancer"}, result);
    choice("spec.dcgmExporter.service.internalTrafficPolicy", {"Cluster", "Local"}, result);
  }

  void upgradePolicy(const std::string& path) {
    const View policy = object_.at(path);
    const auto text = policy["maxUnavailable"].str();
    if (!policy["autoUpgrade"].flag() || text.empty() ||
        (text.ends_with('%') && isDigits(text.substr(0, text.size() - 1))))
      return;
    fault(path + ".maxUnavailable", "must be a percentage, or a number without quotes",
          "every driver upgrade would fail, while the status says ready",
          isDigits(text) && text.size() < 9 ? Json(std::stoi(std::string(text))) : Json());
  }

  void clusterPolicy() {
    const Policy& policy = context_.policy();
    const auto unavailable = policy.at("daemonsets.rollingUpdate.maxUnavailable").str();
    if (!unavailable.empty() && policy.at("daemonsets.updateStrategy").str() != "OnDelete")
      fault("spec.daemonsets.rollingUpdate.maxUnavailable", maxUnavailableFault(unavailable),
            "the operator would stop after the driver", "1");
    choice("spec.daemonsets.updateStrategy", {"RollingUpdate", "OnDelete"}, kObjectRefused);
    choice("spec.mig.strategy", {"none", "single", "mixed"}, kObjectRefused);
    choice("spec.sandboxWorkloads.defaultWorkload", {"container", "vm-passthrough", "vm-vgpu"}, kObjectRefused);
    if (context_.release().has(Trait::KernelModuleType))
      choice("spec.driver.kernelModuleType", {"auto", "open", "proprietary"}, kObjectRefused);
    if (policy.on("driver")) upgradePolicy("spec.driver.upgradePolicy");
    if (policy.on("toolkit")) hostPath("spec.toolkit.installDir");
  }

  void nvidiaDriver() {
    labels("spec.nodeSelector");
    choice("spec.driverType", {"gpu", "vgpu", "vgpu-host-manager"}, kObjectRefused);
    if (context_.release().has(Trait::KernelModuleType))
      choice("spec.kernelModuleType", {"auto", "open", "proprietary"}, kObjectRefused);
    if (!context_.release().has(Trait::OwnsNodesByLabel)) return;
    upgradePolicy("spec.upgradePolicy");
    if (!isLabelValue(nameOf(object_)))
      fault("metadata.name", "must have at most 63 characters, as it becomes a node label",
            "no driver pod would be made, while the status says ready");
    if (object_.at("spec.default").flag() && !object_.at("spec.nodeSelector").empty())
      fault("spec.nodeSelector", "must be left out of the default NVIDIADriver", kObjectRefused);
  }

  void gpuCluster() {
    if (nameOf(object_) != "gpu-cluster") fault("metadata.name", "must be gpu-cluster", kObjectRefused);
    const auto image = object_.at("spec.draDriver.image").str();
    if (image.find_first_of("/:@._") != std::string_view::npos)
      fault("spec.draDriver.image", "must be the last part of the name alone, of letters, digits and dashes",
            kObjectRefused);
    for (const auto& component : enabledComponents(context_))
      choice(component.path("imagePullPolicy"), {"Always", "IfNotPresent", "Never"}, kDaemonSetRefused);
    if (object_.at("spec.daemonsets.labels")["app.kubernetes.io/name"].present())
      fault("spec.daemonsets.labels.app.kubernetes.io/name",
            "must be left out, as the validator's selector needs its own value");
    container("spec.draDriver.gpus.kubeletPlugin");
    const View domains = object_.at("spec.draDriver.computeDomains");
    if (!domains.isObject() || !domains["enabled"].flag(true)) return;
    container("spec.draDriver.computeDomains.kubeletPlugin");
    container("spec.draDriver.computeDomains.controller");
    const View gpus = object_.at("spec.draDriver.gpus.kubeletPlugin.healthcheck");
    const View others = domains.at("kubeletPlugin.healthcheck");
    const auto port = gpus["port"].integer().value_or(51516);
    if (gpus["enabled"].flag(true) && others["enabled"].flag(true) && port > 0 &&
        port == others["port"].integer().value_or(51515))
      fault("spec.draDriver.gpus.kubeletPlugin.healthcheck.port", "must differ from the compute domains' port",
            "the two containers share a pod, so one could not listen");
  }

  const Context& context_;
  Findings& findings_;
  View object_;
};

}  // namespace

void findRefusedFields(const Context& context, Findings& findings) {
  if (context.object()["spec"].isObject()) FieldReview(context, findings).run();
}

}  // namespace preflight::rules
