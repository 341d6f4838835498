#pragma once

#include "rules/diagnosis/scene.hpp"

namespace preflight::rules {

// How far the stack gets on a GPU node that the operator does not serve.
struct StandAloneNode {
  std::string name;
  // Each link's name and state, in order.
  std::vector<std::pair<std::string, std::string>> links;
  bool serves = false;
};

// Judges every node but those that the operator serves, and adds their faults to the scene.
std::vector<StandAloneNode> judgeStandAloneNodes(Scene& scene, const std::set<std::string>& ofOperator);

}  // namespace preflight::rules
