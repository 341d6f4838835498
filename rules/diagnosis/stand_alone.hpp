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

// Judges every node but those that the operator serves, and adds their faults to the scene. `ofOperator` says for each
// of the operator's nodes whether it serves it wholly, with a plugin of its own.
std::vector<StandAloneNode> judgeStandAloneNodes(Scene& scene, const std::map<std::string, bool>& ofOperator,
                                                 bool withOperator);

}  // namespace preflight::rules
