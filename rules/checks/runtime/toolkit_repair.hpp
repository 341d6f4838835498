#pragma once

#include "rules/predict/toolkit_paths.hpp"

namespace preflight::rules {

inline constexpr std::string_view kSocketRule = "containerd-socket";
inline constexpr std::string_view kConfigRule = "containerd-config";

// The variables that are safe to add to a policy unasked: all that its targets lack, or none.
Variables safeAdditions(const Context& context);
// The patch that appends variables to toolkit.env; null if there are none or the object has the wrong shape.
Json patchAdding(const Policy& policy, const Variables& variables);
// The patch that points a toolkit Pod at its own node's socket, or null if that is not safe.
Json safePodPatch(const Context& context, const ToolkitMounts& mounts, const NodeProfile& node);

// Sets a finding's fix and values to what gives the toolkit this layout's paths.
void adviseOnPaths(const Context& context, const Layout& layout, Finding& finding);

// Repair values that an update would drop and a node may still need. They are restored before anything is added.
Variables droppedVariables(const Context& context);
void findDroppedRepair(const Context& context, std::string_view rule, Findings& findings);

}  // namespace preflight::rules
