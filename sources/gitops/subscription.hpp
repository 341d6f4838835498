#pragma once

#include "rules/engine/context.hpp"

namespace preflight::gitops {

// The Deployment that OLM would make, as far as the rules read it: its namespace, and its release if that can be told.
Json operatorOfSubscription(View subscription, const rules::Configuration& configuration);

}  // namespace preflight::gitops
