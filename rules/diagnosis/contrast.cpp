#include "rules/diagnosis/contrast.hpp"

#include <fmt/format.h>

#include "rules/predict/node_facts.hpp"
#include "rules/stack/offers.hpp"

namespace preflight::rules {
namespace {

constexpr std::size_t kMostDifferences = 3;

// The values that some nodes have, by what they are values of.
using NodeTraits = std::map<std::string, std::set<std::string>>;

void addTraits(const Scene& scene, const Node& node, NodeTraits& traits) {
  const NodeProfile& profile = *node.profile;
  const auto add = [&](const std::string& name, std::string_view value) {
    if (!value.empty()) traits[name].insert(clip(value, 80));
  };
  add("OS image", profile.osImage);
  add("kernel", node.kernel);
  add("container runtime", trim(profile.runtime + " " + profile.runtimeVersion.str()));
  add("driver", profile.driverVersion);
  for (const auto& label : node.labels.all()) {
    if (matchesAnyGlob(label->key, scene.model.comparedLabels)) add("label " + clip(label->key), label->value);
  }
}

// The nodes of the same pool or GPU model that work; or where there is none, all that work.
std::vector<const Node*> workingPeersOf(const Scene& scene, const Node& failing) {
  std::vector<const Node*> all;
  std::vector<const Node*> alike;
  const auto pool = poolOf(scene.context.catalog(), failing);
  for (const auto& name : scene.serving) {
    const Node* node = scene.context.node(name);
    if (node == nullptr) continue;
    all.push_back(node);
    const bool sameGpu = !node->profile->gpuProduct.empty() && node->profile->gpuProduct == failing.profile->gpuProduct;
    if (sameGpu || (!pool.empty() && poolOf(scene.context.catalog(), *node) == pool)) alike.push_back(node);
  }
  return alike.empty() ? all : alike;
}

bool rebootedLately(const Scene& scene, const std::string& node) {
  const auto reboot = scene.seen.lastReboot.find(node);
  return reboot != scene.seen.lastReboot.end() && !scene.older(reboot->second, std::chrono::days(1));
}

Strings gpuSettingsOf(const ObservedPod& pod) {
  const auto runtimeClass = pod.spec()["runtimeClassName"].str();
  Strings settings{runtimeClass.empty() ? "no RuntimeClass" : "runtimeClassName " + clip(runtimeClass)};
  Strings resources;
  for (const auto& [resource, amount] : requestsOf(pod.spec())) resources.push_back(clip(resource));
  settings.push_back(resources.empty() ? "no GPU request" : "a request for " + join(resources));
  Strings variables;
  for (const View container : pod.spec()["containers"].items()) {
    for (const View variable : container["env"].items())
      variables.push_back(clip(fmt::format("{}={}", variable["name"].str(), variable["value"].text()), 80));
  }
  settings.push_back(variables.empty() ? "no GPU variables" : join(variables, " "));
  return settings;
}

}  // namespace

NodeContrast contrastNodes(const Scene& scene, const std::set<std::string>& failing) {
  const Node* first = failing.empty() ? nullptr : scene.context.node(*failing.begin());
  if (first == nullptr || scene.serving.contains(first->name)) return {};
  const auto peers = workingPeersOf(scene, *first);
  NodeTraits here;
  NodeTraits there;
  for (const auto& name : failing) {
    if (const Node* node = scene.context.node(name)) addTraits(scene, *node, here);
  }
  for (const Node* node : peers) addTraits(scene, *node, there);

  NodeContrast contrast;
  Strings differences;
  for (const auto& [name, values] : here) {
    const auto theirs = there.find(name);
    if (theirs == there.end() || std::ranges::find_first_of(values, theirs->second) != values.end()) continue;
    if (differences.size() < kMostDifferences)
      differences.push_back(fmt::format("the {} is {}, not {}", name, *values.begin(), *theirs->second.begin()));
    contrast.imageSuspect = contrast.imageSuspect || contains(name, "image") || name == "kernel";
  }
  const auto rebooted = [&](const std::string& name) { return rebootedLately(scene, name); };
  if (!peers.empty() && std::ranges::all_of(failing, rebooted) && std::ranges::none_of(peers, rebooted, &Node::name))
    differences.emplace_back("there was a reboot within the last day");
  if (differences.empty()) return {};
  const NodeProfile& profile = *first->profile;
  contrast.imageSuspect = contrast.imageSuspect && profile.os.id == peers.front()->profile->os.id &&
                          (!profile.cloud.empty() || factOfNode(scene.context.catalog(), profile, "root"));
  contrast.text =
      fmt::format("compared with the {} that {}, {}", peers.size() == 1 ? "node" : counted(peers.size(), "node"),
                  peers.size() == 1 ? "works" : "work", join(differences, "; "));
  return contrast;
}

std::string contrastPod(const ObservedPod& failing, const std::vector<const ObservedPod*>& working) {
  if (working.empty()) return {};
  const auto neighbour = std::ranges::find(working, failing.node, &ObservedPod::node);
  const ObservedPod& other = neighbour != working.end() ? **neighbour : *working.front();
  const Strings own = gpuSettingsOf(failing);
  const Strings theirs = gpuSettingsOf(other);
  Strings differences;
  for (std::size_t index = 0; index < own.size(); ++index) {
    if (own[index] != theirs[index])
      differences.push_back(fmt::format("{} where this one has {}", theirs[index], own[index]));
  }
  return differences.empty()
             ? ""
             : fmt::format("{} is Ready, and has {}", other.name.describe(), join(differences, ", and "));
}

}  // namespace preflight::rules
