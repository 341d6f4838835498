#pragma once

#include "rules/base/json.hpp"

namespace preflight::probe {

// The HostFacts of the host whose root is this folder, small enough for a termination message. Without a name it takes
// the host's. Throws UserError.
Json probeHost(const std::string& folder, const std::string& node);

// Whether two documents say the same of one boot of a host.
bool sameFacts(View first, View second);

}  // namespace preflight::probe
