#pragma once

#include "rules/diagnosis/scene.hpp"

namespace preflight::rules {

// Why a user's pod has no node. `stackBroken` says that the stack has a fault of its own.
Fault explainPending(const Scene& scene, const ObservedPod& pod, bool stackBroken);

}  // namespace preflight::rules
