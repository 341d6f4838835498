#pragma once

#include "sources/gitops/discovery.hpp"

namespace preflight::gitops {

// Gives each manifest to the units of its own build, or else to those whose folders are nearest to its own.
class Grouping {
 public:
  // The same install, reached by another way, counts once.
  void addInstall(FoundInstall install, const std::string& folder, std::optional<std::size_t> build);
  // Files that were named have no folder, and all belong together.
  void addManifest(const Manifest& manifest, std::string folder, std::set<std::size_t> builds);
  void finish(Discovery& discovery);

 private:
  struct Waiting {
    const Manifest* manifest;
    std::string folder;
    std::set<std::size_t> builds;
  };

  void place(std::size_t unit, std::string folder, std::optional<std::size_t> build);
  void placePolicy(const Waiting& policy);

  std::vector<Unit> units_;
  std::vector<Waiting> waiting_;
  std::map<std::string, std::size_t> byIdentity_;
  std::map<std::size_t, std::set<std::size_t>> byBuild_;
  // The units in or below each folder.
  std::map<std::string, std::set<std::size_t>> byFolder_;
};

}  // namespace preflight::gitops
