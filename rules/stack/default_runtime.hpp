#pragma once

#include <string>

#include "rules/engine/context.hpp"

namespace preflight::rules {

// Why a pod that names no RuntimeClass does not run under NVIDIA's runtime.
struct OtherDefault {
  // Completes "because ...". Empty if it does, or if that is not known.
  std::string reason;
  // Only the platform's habit says so, which a config of the user's own may have changed.
  bool presumed = false;
};

OtherDefault otherDefaultRuntime(const Context& context, const NodeProfile& node);

// The RuntimeClass that leads to NVIDIA's runtime in this cluster.
std::string nvidiaClassOf(const Context& context);

// Whether the webhook gives this pod its RuntimeClass. It does not where that could keep the pod from running.
bool getsInjectedClass(const Context& context, View podSpec);

}  // namespace preflight::rules
