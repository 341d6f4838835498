#pragma once

#include "rules/engine/context.hpp"

namespace preflight::rules {

// A section of a policy that names an image which the operator will run.
struct Component {
  // "toolkit", or "" for an NVIDIADriver's own driver.
  std::string_view section;
  View settings;
  // Its gpu.deploy label.
  std::string_view label;
  // The operator appends the node's OS to its tag.
  bool perSystem = false;

  bool isDriver() const { return section.empty() || section == "driver"; }
  // "spec.toolkit.image".
  std::string path(std::string_view field) const {
    return fmt::format("spec.{}{}{}", section, section.empty() ? "" : ".", field);
  }
};

// The enabled components of a ClusterPolicy or an NVIDIADriver.
std::vector<Component> enabledComponents(const Context& context);

}  // namespace preflight::rules
