#pragma once

#include "rules/diagnosis/scene.hpp"

// Faults that no line of a log tells, but the pattern of many objects does.
namespace preflight::rules {

// The faults of single pods and nodes must be in the scene already, since a shape may take their place.
void judgeShapes(Scene& scene);

}  // namespace preflight::rules
