#pragma once

#include "cli/setup.hpp"

namespace preflight::cli {

// These give the cluster with what --assume changes, and throw UserError.

rules::StateBuilder clusterOfFiles(const Arguments& arguments, const rules::Catalog& catalog);
// With the probe's facts, if those were asked for. The operator's namespace may be empty.
rules::StateBuilder liveCluster(const Arguments& arguments, const rules::Catalog& catalog, const std::string& ns);

}  // namespace preflight::cli
