#pragma once

#include "sources/gitops/repository.hpp"

// The GPU requests in the values of charts that we do not know.
namespace preflight::gitops {

// Whether it is a release or a file of values, and its file names a resource of NVIDIA's.
bool mayHoldGpuRequests(View document, const File& file);
// Each map of limits in it that has an nvidia.com resource.
std::vector<SourcedValue> gpuLimitsIn(const SourcedValue& document, Repository& repository);
// A workload that asks for those resources, and of which nothing else can be wrong.
Json workloadAsking(View limits, View document);

}  // namespace preflight::gitops
