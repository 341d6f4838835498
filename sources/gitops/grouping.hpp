#pragma once

#include <map>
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
  std::set<std::size_t> ownersOf(const std::set<std::size_t>& builds);
  std::set<std::size_t> nearestTo(std::string folder);
  void addPluginUnits();
  void splitByConfigs(std::size_t place, Discovery& discovery);

  struct PluginInstall {
    FoundInstall install;
    std::string folder;
    std::set<std::size_t> builds;
  };

  std::vector<Unit> units_;
  // No manifest is judged with one of these, so they become units last.
  std::map<std::string, PluginInstall> plugins_;
  std::vector<Waiting> waiting_;
  std::map<std::string, std::size_t> byIdentity_;
  std::map<std::size_t, std::set<std::size_t>> byBuild_;
  // The units in or below each folder.
  std::map<std::string, std::set<std::size_t>> byFolder_;
};

}  // namespace preflight::gitops
