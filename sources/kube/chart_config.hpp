#pragma once

#include "sources/kube/api.hpp"

namespace preflight::kube {

// The HelmChartConfig with this HelmChart's name and namespace: null if there is none, nothing if it cannot be read.
std::optional<Json> readChartConfig(Api& api, View chart, Clock::time_point deadline);

}  // namespace preflight::kube
