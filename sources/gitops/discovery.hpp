#pragma once

#include "sources/gitops/found_install.hpp"
#include "sources/gitops/repository.hpp"

namespace preflight::gitops {

struct Manifest {
  SourcedValue object;
  // Null if kustomize made it.
  const manifest::Object* read = nullptr;
  // Its place among the discovery's.
  std::size_t index = 0;
  // Its fields that hold placeholders.
  rules::UnknownValues unknowns;
  // The namespace that its kustomization gives it, if any.
  std::string ns;
  // Set if the object only stands for these limits in another chart's values.
  SourcedValue limits;
};

// What is judged together: one install or one folder's policy, and the manifests that lie nearest to it.
struct Unit {
  std::optional<FoundInstall> install;
  std::vector<const Manifest*> manifests;
  // The places of the units that seem to share its cluster: the plugin's installs for any other unit, and one of those
  // others for a plugin's. Their objects count as about to exist.
  std::vector<std::size_t> companions;
};

struct Discovery {
  std::deque<Manifest> manifests;
  // There is always one, if only of manifests without a policy.
  std::vector<Unit> units;
  // How many units a manifest is in only because nothing tells whose it is.
  std::map<const Manifest*, std::size_t> contested;
  std::set<rules::Skipped> skipped;
  // The paths of the files that installs take their values from.
  std::set<std::string> used;
  // The texts of the variables from Secrets that were filled in.
  std::set<std::string> usedSecrets;
  // A file installs or sets up Node Feature Discovery.
  bool labelsNodes = false;
};

Discovery discover(Repository& repository, const rules::Configuration& configuration, Variables given);

}  // namespace preflight::gitops
