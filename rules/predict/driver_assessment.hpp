#pragma once

#include "rules/predict/driver.hpp"

namespace preflight::rules {

// What is known of one driver image, for the nodes that would pull it.
struct DriverImage {
  std::string reference;
  NodeSet nodes;
  Availability availability;
};

// The images that are missing or in doubt. A registry's answer overrides the catalog.
std::vector<DriverImage> doubtfulDriverImages(const Context& context, const DriverRequest& request);

bool supportsGpu(const GpuLimit& limit, const Version& driver);
bool concernsNode(const GpuLimit& limit, const NodeProfile& node);

// Published versions that suit every target and its GPUs, the best replacement for the requested one first.
Strings workingVersions(const Context& context, const DriverRequest& request);
// The Helm values that switch a policy to this version.
Json driverVersionValues(const DriverRequest& request, const std::string& version, bool precompiled);

}  // namespace preflight::rules
