#pragma once

#include "rules/predict/driver.hpp"

// Candidates that several rules offer.
namespace preflight::rules {

inline constexpr std::string_view kUseHostDriver =
    "use the host's driver (keep the one that it has, or else install one)";

// The driver versions that suit the targets' systems, GPUs and kernels together, the best first.
Candidates driverCandidates(const Context& context, const DriverRequest& request);

// Turns sections such as "driver" off everywhere, with whatever cannot stay on without them.
Candidate turnOff(const Context& context, const Strings& sections, std::string_view step = "");
// Keeps those sections' pods off some nodes only.
Candidate optOut(const NodeSet& nodes, const Strings& sections, std::string_view step = "");

inline constexpr std::string_view kDriverResourceKey = "driver.nvidiaDriverCRD.enabled";

// Adds the move from the policy's one driver DaemonSet to NVIDIADrivers, with a chart in which those work.
Candidate withDriverForEachSystem(const Release& release, Candidate candidate = {});

}  // namespace preflight::rules
