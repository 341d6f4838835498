#pragma once

#include "rules/base/text.hpp"

namespace preflight::manifest {

struct Exclusions {
  Strings globs;

  // A glob covers a path if it matches any run of its names: "tests", "*.enc.yaml", "clusters/old". * matches / too.
  bool covers(std::string_view path) const;
};

bool isManifestName(std::string_view name);

// A folder stands for the wanted files in and below it, by name, less hidden ones. Links are followed, and each folder
// is read once. Anything else stands for itself.
Strings filesAt(const std::string& path, bool (*wanted)(std::string_view name) = isManifestName,
                const Exclusions& excluded = {});

}  // namespace preflight::manifest
