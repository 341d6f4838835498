#pragma once

#include "rules/cluster/node_set.hpp"

namespace preflight::rules {

// The command that hands nodes labelled pre-installed back to the driver DaemonSet. Overwriting works on every
// release, whereas v26.7.0 does not restore a label that was removed.
inline std::string resetDriverLabelCommand(const AffectedNodes& nodes) {
  Strings words;
  for (const auto& name : nodes.names) words.push_back(shellWord(name));
  return fmt::format("kubectl label --overwrite node {} nvidia.com/gpu.deploy.driver=true{}", join(words, " "),
                     nodes.count > words.size() ? ", and likewise for the others" : "");
}

}  // namespace preflight::rules
