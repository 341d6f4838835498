#pragma once

#include "rules/predict/toolkit_paths.hpp"

namespace preflight::rules {

inline constexpr std::string_view kSocketRule = "containerd-socket";
inline constexpr std::string_view kConfigRule = "containerd-config";

// The variables that are safe to add to a policy unasked: all that its targets lack, or none.
Variables safeAdditions(const Context& context);
// Whether the policy lets the webhook give this node's toolkit pod its socket.
bool podRepairServes(const Context& context, const NodeProfile& node);
// It starts every pod through the host's NVIDIA runtime, and offers its GPUs. A repair would restart it for nothing.
bool hasOwnWorkingRuntime(const NodeProfile& node);
// The patch that points a toolkit Pod at its own node's socket, or null if that is not safe.
Json safePodPatch(const Context& context, const ToolkitMounts& mounts, const NodeProfile& node);

// What gives the toolkit this layout's paths. Where there are safe additions, these are just those.
Candidate pathsCandidate(const Context& context, const Layout& layout);

// Repair values that an update would drop and a node may still need. They are restored before anything is added.
Variables droppedVariables(const Context& context);
void findDroppedRepair(const Context& context, std::string_view rule, Findings& findings);

}  // namespace preflight::rules
