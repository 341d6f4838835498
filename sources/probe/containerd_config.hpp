#pragma once

#include "sources/probe/collectors.hpp"

namespace preflight::probe {

// The chosen fields of a containerd config, with its imports.
struct ContainerdConfig {
  std::string address;
  bool disablesCri = false;
  // The top file's, as absolute globs.
  Strings imports;
  // Whether every import was read. If not, the fields below mean nothing.
  bool whole = true;
  std::string defaultRuntime;
  // Each handler's BinaryName, which may be empty.
  std::map<std::string, std::string> handlers;
};

// Nothing if the file cannot be read. A missing one is containerd's defaults.
std::optional<ContainerdConfig> readContainerdConfig(Root& root, const std::string& path);

}  // namespace preflight::probe
