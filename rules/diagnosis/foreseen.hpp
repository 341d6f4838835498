#pragma once

#include "rules/diagnosis/scene.hpp"

// Weighs what the rules predict against what the cluster shows.
namespace preflight::rules {

// Where a rule's finding predicts a symptom that is seen, it becomes that symptom's cause and gives it its remedies.
// The two then stand side by side, the rule's first.
void joinForeseen(const Context& context, Findings& findings);
// Takes out the predictions that a container has proven wrong by passing on all their nodes.
void dropRefuted(const Scene& scene, Findings& findings);

}  // namespace preflight::rules
