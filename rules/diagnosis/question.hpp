#pragma once

#include "rules/diagnosis/audit.hpp"

// Narrows an audit to the pod, the controller or the node that the user has asked about.
namespace preflight::rules {

// Takes out the faults and the findings that cannot be why it fails.
void keepWhatBearsOnQuestion(Scene& scene, Audit& audit);
// One sentence, without its full stop.
std::string answerToQuestion(const Scene& scene, const Audit& audit);

}  // namespace preflight::rules
