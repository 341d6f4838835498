#pragma once

#include "rules/diagnosis/scene.hpp"

namespace preflight::rules {

// For some seconds after an upgrade, the policy or the DaemonSet is new while its status and its pods are still the old
// ones. Notes each change that has not happened yet, and which pods it is about to replace.
void noteRollouts(Scene& scene);

}  // namespace preflight::rules
