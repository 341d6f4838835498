#pragma once

#include "rules/catalog/catalog.hpp"
#include "rules/cluster/state.hpp"

namespace preflight::rules {

// The operator release that an object is judged for. When it is not known, `version` is only an assumption.
struct Release {
  Version version;
  bool known = false;

  bool isIn(const VersionRange& range) const { return known && range.contains(version); }
};

// `stated` is --operator-version; `policy` is the object itself or the ClusterPolicy over it.
Release detectRelease(const Catalog& catalog, const ClusterState& cluster, const Version& stated, View object,
                      View policy);

std::string operatorNamespace(const ClusterState& cluster, View policy);

}  // namespace preflight::rules
