#include "tests/support/presets.hpp"
#include "rules/base/text.hpp"

#include "sources/manifest/documents.hpp"
#include "sources/manifest/yaml.hpp"

namespace preflight::tests {

std::filesystem::path projectFile(std::string_view relative) {
  return std::filesystem::path(PREFLIGHT_SOURCE_DIR) / relative;
}

Json yaml(std::string_view text) {
  return manifest::parseYaml(text).value;
}

Json yamlFile(const std::filesystem::path& path) {
  // A repeated name would silently replace a case.
  const auto refuse = [](const std::string& warning) { throw std::runtime_error(warning); };
  return manifest::readSingleDocument(manifest::Source::read(path), refuse).value;
}

Json preset(View description) {
  static const Json presets = yamlFile(projectFile("tests/cases/presets.yaml"));
  if (description.isString()) return preset(presets.at(description.text()));
  if (!description["base"].present()) return copyOf(description);
  Json object = preset(description["base"]);
  object.merge_patch(copyOf(description));
  object.erase("base");
  return object;
}

Json hostFacts(View description, std::string_view node) {
  // A null would be spent on merging the node's own preset.
  Json facts = Json::object();
  facts.merge_patch(Json::parse(replaceAll(dump(preset(description)), "\"?\"", "null")));
  return {{"apiVersion", "gpu-preflight/v1"},
          {"kind", "HostFacts"},
          {"metadata", {{"name", node}}},
          {"time", "2026-09-01T12:00:00Z"},
          {"facts", std::move(facts)}};
}

Json nodeObject(View description, std::string_view defaultName) {
  constexpr std::array<std::pair<std::string_view, std::string_view>, 14> paths{{
      {"status", "status"},
      {"created", "metadata.creationTimestamp"},
      {"cordoned", "spec.unschedulable"},
      {"name", "metadata.name"},
      {"labels", "metadata.labels"},
      {"annotations", "metadata.annotations"},
      {"taints", "spec.taints"},
      {"providerID", "spec.providerID"},
      {"allocatable", "status.allocatable"},
      {"os", "status.nodeInfo.osImage"},
      {"arch", "status.nodeInfo.architecture"},
      {"kernel", "status.nodeInfo.kernelVersion"},
      {"kubelet", "status.nodeInfo.kubeletVersion"},
      {"runtime", "status.nodeInfo.containerRuntimeVersion"},
  }};
  const Json expanded = preset(description);
  const View facts = expanded;
  Json node = nested("metadata.name", defaultName);
  node["apiVersion"] = "v1";
  node["kind"] = "Node";
  for (const auto& [key, path] : paths) {
    if (facts[key].present()) node.merge_patch(nested(path, copyOf(facts[key])));
  }
  if (facts["gpu"].flag()) node["metadata"]["labels"]["feature.node.kubernetes.io/pci-10de.present"] = "true";
  for (const auto& name : facts["handlers"].items())
    node["status"]["runtimeHandlers"].push_back(nested("name", copyOf(name)));
  return node;
}

}  // namespace preflight::tests
