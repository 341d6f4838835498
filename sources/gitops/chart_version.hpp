#pragma once

#include "rules/engine/context.hpp"

namespace preflight::gitops {

struct ChartVersion {
  // Unknown if the files do not tell.
  Version release;
  // How it was arrived at, unless it is written out; or why it is unknown.
  std::string remark;
  // It is none of the operator's releases, so the chart is another with the same name.
  bool foreign = false;
};

// Takes a version or a range as Helm does, for which an empty one is any. --operator-version settles a range.
ChartVersion resolveVersion(std::string_view wanted, const rules::Configuration& configuration, bool ofPlugin);

}  // namespace preflight::gitops
