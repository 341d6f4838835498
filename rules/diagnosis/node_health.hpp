#pragma once

#include "rules/diagnosis/operand_pods.hpp"

namespace preflight::rules {

// How far the stack gets on one node.
struct NodeHealth {
  // The operands that its mode needs, in order.
  std::vector<std::pair<const OperandRow*, LinkState>> links;
  // It was shown to offer what it should.
  bool serves = false;
  // The operator has done its part, and is set to run no device plugin there.
  bool leavesPluginToOthers = false;
};

// Adds the node's faults to the scene. `operatorStopped` says that a fault of the operator explains any missing pod.
NodeHealth judgeNode(Scene& scene, const std::string& name, bool operatorStopped);

// The parts of that, each in a file of its own.

// The labels by which the managers report a change. Returns whether one is under way, or has gone wrong.
bool judgeChanges(Scene& scene, const Node& node, const OperandPods& pods);
// What it advertises against what it should. Returns whether that is all.
bool judgeOffers(Scene& scene, const Node& node, const OperandPods& pods, const OperandRow& plugin);

// Warns of each of these nodes that offers fewer GPUs than most of the nodes that are like it.
void compareWithTwins(Scene& scene, const std::set<std::string>& serving);

// A node that is not Ready is starting, or else has a fault. Returns whether it is not Ready.
bool judgeKubelet(Scene& scene, const std::string& name);

}  // namespace preflight::rules
