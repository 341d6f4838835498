#pragma once

#include "cli/setup.hpp"
#include "sources/gitops/unit.hpp"

namespace preflight::cli {

// What --fix does to the manifests, as the webhook would on their creation.
class Repairs {
 public:
  explicit Repairs(gitops::Repository& repository) : repository_(repository) {}

  // Changes the manifest. One that kustomize made, or that holds variables, is left alone.
  std::vector<gitops::Placed> repair(gitops::Manifest& manifest, const rules::Environment& environment);
  // Every file that was read, to standard output.
  void write();

 private:
  gitops::Repository& repository_;
  std::map<const manifest::Source*, manifest::DocumentPatches> patches_;
};

}  // namespace preflight::cli
