#include "rules/cluster/pools.hpp"

#include <algorithm>
#include <compare>

#include "rules/cluster/selector.hpp"
#include "rules/objects/kind.hpp"

namespace preflight::rules {
namespace {

// What a label of Karpenter says of an instance type, such as "gpu-count", whichever cloud's it is. Else empty.
std::string_view aspectOf(std::string_view key) {
  if (isOneOf(key, {kInstanceTypeLabel, "karpenter.azure.com/sku-name"})) return "type";
  if (key == "kubernetes.io/arch") return "arch";
  for (const std::string_view prefix :
       {"karpenter.k8s.aws/instance-", "eks.amazonaws.com/instance-", "karpenter.azure.com/sku-"}) {
    if (key.starts_with(prefix)) return key.substr(prefix.size());
  }
  return {};
}

// Empty if the catalog does not tell.
std::string aspectOfType(std::string_view aspect, const std::string& name, const InstanceType& type) {
  if (aspect == "type") return name;
  if (aspect == "arch") return type.cpu.empty() ? "amd64" : type.cpu;
  if (aspect == "gpu-manufacturer") return "nvidia";
  if (aspect == "gpu-count") return std::to_string(type.gpus);
  if (aspect == "gpu-name") return type.karpenterName;
  // An AWS type is CATEGORY GENERATION ... "." SIZE.
  const auto dot = name.find('.');
  if (dot == std::string::npos) return aspect == "family" ? "n" : "";
  const auto digit = name.find_first_of("0123456789");
  if (aspect == "family") return name.substr(0, dot);
  if (aspect == "category") return name.substr(0, digit);
  if (aspect == "generation") return name.substr(digit, 1);
  return aspect == "size" ? name.substr(dot + 1) : "";
}

bool meetsRequirement(View requirement, std::string_view value) {
  const auto relation = requirement["operator"].str();
  const auto values = requirement["values"].items();
  const bool listed =
      std::ranges::any_of(values, [&](View some) { return lowercase(some.text()) == lowercase(value); });
  if (isOneOf(relation, {"In", "NotIn"})) return listed == (relation == "In");
  if (values.empty()) return relation != "DoesNotExist";
  const auto order = wholeQuantity(Json(value)) <=> wholeQuantity(values.front());
  if (std::is_eq(order)) return isOneOf(relation, {"Gte", "Lte"});
  return std::is_gt(order) ? isOneOf(relation, {"Gt", "Gte"}) : isOneOf(relation, {"Lt", "Lte"});
}

enum class Gpus { Never, Perhaps, Always };

Gpus gpusUnder(View requirement, const ProviderRows& rows) {
  const auto aspect = aspectOf(requirement["key"].str());
  const auto relation = requirement["operator"].str();
  if (aspect.starts_with("gpu-")) {
    const auto isOtherVendors = [&](View name) {
      return matchesAnyGlob(lowercase(name.str()), rows.otherVendorTypeNames);
    };
    if (aspect == "gpu-name" && relation == "In" && std::ranges::all_of(requirement["values"].items(), isOtherVendors))
      return Gpus::Never;
    if (relation == "DoesNotExist" || (aspect == "gpu-manufacturer" && !meetsRequirement(requirement, "nvidia")))
      return Gpus::Never;
    // Azure counts no GPU as 0, where AWS leaves the label out.
    if (aspect == "gpu-count" && requirement["key"].str().starts_with("karpenter.azure") &&
        meetsRequirement(requirement, "0"))
      return relation == "In" && requirement["values"].itemCount() == 1 ? Gpus::Never : Gpus::Perhaps;
    return relation == "NotIn" && aspect != "gpu-count" ? Gpus::Perhaps : Gpus::Always;
  }
  if (relation != "In" || !isOneOf(aspect, {"type", "family", "category", "series"})) return Gpus::Perhaps;

  const auto values = requirement["values"].items();
  const auto withGpus = std::ranges::count_if(values, [&](View value) {
    const auto name = lowercase(value.str());
    return matchesAnyGlob(name, rows.gpuTypeNames) && !matchesAnyGlob(name, rows.otherVendorTypeNames);
  });
  if (withGpus == 0) return Gpus::Never;
  return withGpus == std::ssize(values) ? Gpus::Always : Gpus::Perhaps;
}

// What the class says of its image, in lower case, as rows of the catalog match it.
Strings imagesOf(View nodeClass) {
  if (kindOf(nodeClass) == Kind::AksNodeClass) {
    const auto family = nodeClass.at("spec.imageFamily").str();
    const bool special =
        nodeClass.at("spec.fipsMode").str() == "FIPS" || nodeClass.at("spec.security.trustedLaunch").present();
    return {lowercase(fmt::format("{} {}", family.empty() ? "ubuntu" : family,
                                  special ? "" : nodeClass.at("status.kubernetesVersion").str()))};
  }
  Strings images{""};
  for (const auto* list : {"spec.amiSelectorTerms", "status.amis"}) {
    for (const View image : nodeClass.at(list).items()) {
      for (const auto* field : {"alias", "name", "ssmParameter"}) addOnce(images, lowercase(image[field].str()));
    }
  }
  return images;
}

// The value that all the types have, or empty.
std::string sharedBy(const decltype(Pool::types)& types, std::string InstanceType::*field) {
  const bool alike = !types.empty() && std::ranges::all_of(types, [&](const auto& type) {
    return type.second->*field == types.begin()->second->*field;
  });
  return alike ? types.begin()->second->*field : "";
}

bool typeMeets(View requirement, const std::string& name, const InstanceType& type) {
  const auto value = aspectOfType(aspectOf(requirement["key"].str()), name, type);
  return value.empty() || meetsRequirement(requirement, value);
}

Json requirementOf(const View::Member& label) {
  return {{"key", label.first}, {"operator", "In"}, {"values", Json::array({label.second.text()})}};
}

}  // namespace

std::optional<Pool> Pool::of(View nodePool, const Catalog& catalog) {
  const View spec = nodePool.at("spec.template.spec");
  Pool pool{.name = std::string(nameOf(nodePool)),
            .onDemand = !nodePool.at("spec.replicas").present(),
            .ready = isReady(nodePool),
            .taints = lastingTaints(nodePool.at("spec.template"))};
  const auto requirements = spec["requirements"].items();
  for (const View requirement : requirements) {
    const Gpus gpus = gpusUnder(requirement, catalog.providers);
    if (gpus == Gpus::Never) return std::nullopt;
    pool.onlyGpus = pool.onlyGpus || gpus == Gpus::Always;
    // An empty list stands for any value.
    Strings& values = pool.labels[requirement["key"].text()];
    for (const View value : requirement["operator"].str() == "In" ? requirement["values"].items() : std::vector<View>())
      values.push_back(value.text());
  }
  for (const auto& [key, value] : nodePool.at("spec.template.metadata.labels").entries())
    pool.labels[key] = {value.text()};
  pool.labels[std::string(kNodePoolLabel)] = {pool.name};

  const bool azure = spec.at("nodeClassRef.kind").str() == infoOf(Kind::AksNodeClass).name;
  for (const auto& entry : catalog.providers.instanceTypes) {
    const auto allows = [&](View requirement) { return typeMeets(requirement, entry.first, entry.second); };
    if ((azure ? entry.first.starts_with("standard_") : contains(entry.first, ".")) &&
        std::ranges::all_of(requirements, allows))
      pool.types[entry.first] = &entry.second;
  }
  return pool;
}

bool Pool::suits(View podSpec, const Catalog& catalog) const {
  // The catalog may lack a type that the pool allows, so only a choice among the known ones can miss.
  const auto picksOtherTypes = [&](View requirement) {
    const auto isPicked = [&](const auto& entry) {
      const auto value = aspectOfType(aspectOf(requirement["key"].str()), entry.first, entry.second);
      return !value.empty() && meetsRequirement(requirement, value);
    };
    return onlyGpus && !types.empty() && isOneOf(aspectOf(requirement["key"].str()), {"type", "family", "gpu-name"}) &&
           requirement["operator"].str() == "In" && std::ranges::any_of(catalog.providers.instanceTypes, isPicked) &&
           std::ranges::none_of(types,
                                [&](const auto& type) { return typeMeets(requirement, type.first, *type.second); });
  };
  const auto allows = [&](View requirement) {
    const auto key = requirement["key"].str();
    const auto found = labels.find(key);
    if (picksOtherTypes(requirement)) return false;
    if (found == labels.end() && isOneOf(requirement["operator"].str(), {"NotIn", "DoesNotExist"})) return true;
    // Karpenter knows the labels of the cloud and of Kubernetes, and launches nothing for any other that the pool
    // lacks.
    if (found == labels.end())
      return !key.starts_with("feature.node.") &&
             matchesAnyGlob(key, {"*kubernetes.io/*", "*k8s.aws/*", "karpenter.*", "*.amazonaws.com/*", "*.azure.com/*",
                                  "*.aws.com/*"});
    return found->second.empty() || std::ranges::any_of(found->second, [&](const std::string& value) {
             return meetsRequirement(requirement, value);
           });
  };
  const auto selects = [&](const View::Member& label) { return allows(requirementOf(label)); };
  const auto terms = affinityTermsOf(podSpec);
  return std::ranges::all_of(podSpec["nodeSelector"].entries(), selects) &&
         (terms.empty() || std::ranges::any_of(terms, [&](View term) {
            return std::ranges::all_of(term["matchExpressions"].items(), allows);
          }));
}

Strings Pool::valuesOf(std::string_view key) const {
  const auto fixed = labels.find(key);
  if (fixed != labels.end() && !fixed->second.empty()) return fixed->second;
  Strings values;
  for (const auto& [typeName, type] : types) addOnce(values, aspectOfType(aspectOf(key), typeName, *type));
  return values;
}

std::optional<std::int64_t> Pool::mostGpusFor(View podSpec) const {
  std::optional<std::int64_t> most;
  for (const auto& type : types) {
    const auto allows = [&](const View::Member& label) {
      return typeMeets(requirementOf(label), type.first, *type.second);
    };
    if (std::ranges::all_of(podSpec["nodeSelector"].entries(), allows))
      most = std::max(most.value_or(0), type.second->gpus);
  }
  return most;
}

bool stopsHostPlugin(View nodeClass) {
  std::string text = nodeClass.at("spec.userData").text();
  std::erase_if(text, [](char c) { return c == ' ' || c == '"'; });
  std::string table;
  for (auto line : split(text, '\n')) {
    line = line.substr(0, line.find('#'));
    if (line.starts_with('[')) table = fmt::format("{}.", line.substr(1, line.find(']') - 1));
    if (table + std::string(line) == "settings.kubelet-device-plugins.nvidia.enabled=false") return true;
  }
  return false;
}

Json Pool::standIn(View nodeClass, const Catalog& catalog) const {
  Json node = nested("metadata.name", fmt::format("{}{}", kStandInPrefix, name));
  Json& own = node["metadata"]["labels"];
  for (const auto& [key, values] : labels) {
    if (values.size() == 1) own[key] = values.front();
  }
  for (const auto& taint : taints)
    node["spec"]["taints"].push_back({{"key", taint.key}, {"value", taint.value}, {"effect", taint.effect}});
  own["feature.node.kubernetes.io/pci-10de.present"] = "true";
  own["nvidia.com/gpu.family"] = sharedBy(types, &InstanceType::family);
  own["nvidia.com/gpu.product"] = replaceAll(sharedBy(types, &InstanceType::model), " ", "-");
  Json& info = node["status"]["nodeInfo"] = {{"containerRuntimeVersion", "containerd://"}};
  if (!nodeClass.present()) return node;

  own[fmt::format("{}/{}", groupOf(nodeClass["apiVersion"].str()), lowercase(nodeClass["kind"].str()))] =
      nameOf(nodeClass);
  const auto& rows = catalog.providers.nodeClasses;
  const Strings images = imagesOf(nodeClass);
  const auto image = std::ranges::find_if(rows, [&](const NodeClassImage& row) {
    return row.kind == nodeClass["kind"].str() &&
           std::ranges::any_of(images, [&](const std::string& some) { return matchesAnyGlob(some, row.images); });
  });
  if (image == rows.end()) return node;
  info["osImage"] = image->osImage;
  if (stopsHostPlugin(nodeClass)) {
    info["osImage"] = replaceAll(image->osImage, " (nvidia)", "");
    own["gpu-preflight/host-plugin"] = "off";
  }
  if (!image->handler.empty() && nodeClass.at("spec.gpu.mode").str() != "None")
    node["status"]["runtimeHandlers"].push_back({{"name", image->handler}});
  if (const auto os = OperatingSystem::fromImage(image->osImage); !os.version.empty()) {
    own["feature.node.kubernetes.io/system-os_release.ID"] = os.id;
    own["feature.node.kubernetes.io/system-os_release.VERSION_ID"] = os.version;
  }
  return node;
}

}  // namespace preflight::rules
