#pragma once

#include "sources/gitops/repository.hpp"

// The GPU requests in the values of charts that we do not know.
namespace preflight::gitops {

// Whether it is a release or a file of values, and its file names a resource of NVIDIA's.
bool mayHoldGpuRequests(View document, const File& file);

struct GpuLimits {
  // Each map of limits that has an nvidia.com resource.
  std::vector<SourcedValue> maps;
  // Values that are given as text, name such a resource, and do not parse.
  std::vector<rules::Skipped> unread;
};
GpuLimits gpuLimitsIn(const SourcedValue& document, Repository& repository);
// A workload that asks for those resources, and of which nothing else can be wrong.
Json workloadAsking(View limits, View document);

}  // namespace preflight::gitops
