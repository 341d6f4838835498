#pragma once

#include "rules/base/version.hpp"

namespace preflight::rules {

// The operator release that an object is judged for. When it is not known, `version` is only an assumption.
struct Release {
  Version version;
  bool known = false;

  bool isIn(const VersionRange& range) const { return known && range.contains(version); }
};

}  // namespace preflight::rules
