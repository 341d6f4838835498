#include "sources/bundle/pasted_objects.hpp"

#include <set>
#include <span>

#include "rules/base/json.hpp"
#include "rules/diagnosis/pasted_state.hpp"
#include "sources/bundle/describe.hpp"

namespace preflight::bundle {
namespace {

using Words = std::vector<std::string_view>;

bool isNodeLabelKey(std::string_view key) {
  return key.starts_with("nvidia.com/") || key.starts_with("feature.node.kubernetes.io/") ||
         key == rules::kInstanceTypeLabel;
}

// As describe, --show-labels, YAML and JSON write them. A selector and a command name labels that a node may lack.
void addLabelsIn(std::string_view line, Json& labels) {
  if (contains(line, "kubectl") || contains(line, "Selector")) return;
  for (auto piece : split(line, ',')) {
    const auto start = std::min(piece.find("nvidia.com/"), piece.find("feature.node.kubernetes.io/"));
    if (start == std::string_view::npos || !isOneOf(trim(piece.substr(0, start)), {"", "\"", "Labels:", "-"})) continue;
    const std::string pair = replaceAll(std::string(piece.substr(start)), "\"", "");
    const auto joint = pair.find_first_of("=:");
    const auto key = pair.substr(0, joint);
    const auto value = trim(std::string_view(pair).substr(joint + 1));
    // The amount of a resource looks like a label in YAML.
    const bool resource = joint != std::string::npos && pair[joint] == ':' && isDigits(value) &&
                          !key.ends_with(".count") && !key.ends_with(".replicas");
    if (joint != std::string::npos && !resource && isNodeLabelKey(key) && !contains(value, " ")) labels[key] = value;
  }
}

// Puts the headings of a description back at the margin, and what belongs under them off it.
std::string realigned(const Words& lines) {
  std::string text;
  for (const auto line : lines) {
    const auto heading = trim(line.substr(0, line.find(':')));
    const bool known = isOneOf(
        heading, {"Roles", "Labels", "Annotations", "Taints", "Unschedulable", "Conditions", "Addresses", "Capacity",
                  "Allocatable", "System Info", "Non-terminated Pods", "Allocated resources", "Limits", "Requests"});
    text.append(heading.starts_with("nvidia.com/") ? "  " : "").append(known ? trim(line) : line).append("\n");
  }
  return text;
}

Json daemonSetOf(const rules::Catalog& catalog, std::string_view name, std::string_view desired) {
  Json daemonSet = {{"apiVersion", "apps/v1"},
                    {"kind", "DaemonSet"},
                    {"metadata", {{"name", name}}},
                    {"status", {{"desiredNumberScheduled", desired}}}};
  Json& pod = daemonSet["spec"]["template"];
  if (const auto* operand = rules::operandNamed(catalog.failureModel(), name);
      operand != nullptr && !operand->apps.empty()) {
    pod["metadata"]["labels"]["app"] = operand->apps.front();
  } else if (name.ends_with("nvidia-device-plugin")) {
    pod["spec"]["containers"].push_back({{"name", "nvidia-device-plugin-ctr"}, {"image", "k8s-device-plugin"}});
  }
  return daemonSet;
}

// A row of kubectl get pods: NAME READY STATUS RESTARTS. Null if it is none of the stack's.
Json podOf(const rules::Catalog& catalog, const Words& words, std::size_t readyAt) {
  const auto name = words[readyAt - 1].substr(words[readyAt - 1].find('/') + 1);
  const auto* operand = rules::operandNamed(catalog.failureModel(), name);
  if (operand == nullptr || operand->apps.empty() || !isDnsName(name)) return nullptr;
  const auto counts = split(words[readyAt], '/');
  const auto status = words[readyAt + 1];
  const bool ready = counts[0] == counts[1] || status == "Completed";
  const Json container = {{"name", "main"}, {"ready", ready}, {"restartCount", words[readyAt + 2]}};
  return {{"apiVersion", "v1"},
          {"kind", "Pod"},
          {"metadata", {{"name", name}, {"labels", {{"app", operand->apps.front()}}}}},
          {"status",
           {{"conditions", {{{"type", "Ready"}, {"status", ready ? "True" : "False"}}}},
            {status.starts_with("Init:") ? "initContainerStatuses" : "containerStatuses", {container}}}}};
}

bool isReadyCount(std::string_view word) {
  const auto counts = split(word, '/');
  return counts.size() == 2 && isDigits(counts[0]) && isDigits(counts[1]);
}

void addWorkloadsIn(const Words& lines, const rules::Catalog& catalog, std::vector<Json>& objects) {
  std::string_view name;
  for (const auto line : lines) {
    const Words words = split(line, ' ');
    if (words.size() == 2 && words[0] == "Name:") name = words[1];
    if (trim(line).starts_with("Desired Number of Nodes Scheduled:"))
      objects.push_back(daemonSetOf(catalog, name, words.back()));
    if (trim(line).starts_with("Number of Nodes Misscheduled:") && !objects.empty())
      objects.back()["status"]["numberMisscheduled"] = words.back();
    for (std::size_t at = 1; at < 3 && at + 2 < words.size(); ++at) {
      // A row of kubectl get daemonsets has five counts.
      if (at + 5 < words.size() && std::ranges::all_of(std::span(words).subspan(at, 5), isDigits))
        objects.push_back(daemonSetOf(catalog, words[at - 1].substr(words[at - 1].find('/') + 1), words[at]));
      if (Json pod = isReadyCount(words[at]) ? podOf(catalog, words, at) : Json(); !pod.is_null())
        objects.push_back(std::move(pod));
    }
  }
}

// Without the column NODE, the pods of a table are on one node only if no DaemonSet has two of them.
void placeOnNode(std::string_view node, std::vector<Json>& objects) {
  std::set<std::string_view> apps;
  for (const View object : objects) {
    const auto app = rules::labelsOf(object)["app"].str();
    if (object["kind"].str() == "Pod" && app != "node-feature-discovery" && !apps.insert(app).second) {
      std::erase_if(objects, [](View other) { return other["kind"].str() == "Pod"; });
      return;
    }
  }
  for (auto& object : objects) {
    if (View(object)["kind"].str() == "Pod") object["spec"]["nodeName"] = node;
  }
}

}  // namespace

std::vector<Json> objectsInPaste(std::string_view text, const rules::Catalog& catalog) {
  const std::string plain = replaceAll(rules::withoutEscapes(text), "\t", "  ");
  Words lines = rules::linesOf(plain);
  std::ranges::transform(lines, lines.begin(), rules::withoutFrame);
  std::vector<Json> objects;
  addWorkloadsIn(lines, catalog, objects);

  std::vector<Json> nodes = readNodeFragments(realigned(lines), rules::kUnnamedNode);
  if (nodes.empty())
    nodes.push_back({{"apiVersion", "v1"}, {"kind", "Node"}, {"metadata", {{"name", rules::kUnnamedNode}}}});
  if (nodes.size() == 1) {
    for (const auto line : lines) addLabelsIn(line, nodes.front()["metadata"]["labels"]);
  }
  placeOnNode(nodes.size() == 1 ? rules::nameOf(nodes.front()) : rules::kUnnamedNode, objects);
  objects.insert(objects.end(), nodes.begin(), nodes.end());
  return objects;
}

}  // namespace preflight::bundle
