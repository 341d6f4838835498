#pragma once

#include "rules/diagnosis/scene.hpp"

// How what fails differs from what works.
namespace preflight::rules {

struct NodeContrast {
  // A sentence without its full stop. Empty if no like node works, or nothing differs.
  std::string text;
  // The nodes are managed or immutable, and those that fail run another image.
  bool imageSuspect = false;
};

NodeContrast contrastNodes(const Scene& scene, const std::set<std::string>& failing);
// With one of these GPU pods, which are Ready.
std::string contrastPod(const ObservedPod& failing, const std::vector<const ObservedPod*>& working);

}  // namespace preflight::rules
