#pragma once

#include "sources/gitops/sourced_value.hpp"

// Which of a repository's files and objects have to do with the operator.
namespace preflight::gitops {

inline constexpr std::string_view kOperatorChart = "gpu-operator";
inline constexpr std::string_view kPluginChart = "nvidia-device-plugin";

// Whether a chart's name, path or URL ends in gpu-operator, nvidia-gpu-operator or an archive of those.
bool namesOperatorChart(std::string_view reference);
// The same for nvidia-device-plugin, and for either.
bool namesPluginChart(std::string_view reference);
bool namesChart(std::string_view reference);
// Whether a text has the name of either chart in it.
bool mentionsChart(std::string_view text);
// Whether it is of this kind, in a group that ends in `group`.
bool isA(View object, std::string_view group, std::string_view kind);
bool isKustomization(const File& file);
bool isPolicyKind(std::string_view kind);

bool isInputName(std::string_view name);
// A snapshot's header, or a Node as a cluster reports it.
bool isClusterRecord(View object);
// What terraform show -json prints, of a plan or a state.
bool isTerraformOutput(View document);
// Of OLM, to the GPU Operator.
bool isOperatorSubscription(View object);
// Whether a rule or a form may read it.
bool isRelevant(View object, const File& file);

// Whether an object that is of no form names the chart all the same, as another tool's or a misspelt kind does.
bool isUnreadRelease(View object);

// The GPU pod specs within an object of a kind that no rule knows, such as a PyTorchJob, by path.
std::vector<std::pair<std::string, View>> foreignPodSpecs(View object);

}  // namespace preflight::gitops
