#pragma once

#include "rules/diagnosis/scene.hpp"

// The operator itself, and what it says.
namespace preflight::rules {

// Its own pods, its errors, and pods that the API server refuses. Returns whether one of these keeps operands away.
bool judgeOperator(Scene& scene);
// Its verdict on each policy, once all that could explain one is known. Returns whether all are ready.
bool judgeReportedStates(Scene& scene);

}  // namespace preflight::rules
