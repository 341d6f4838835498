#pragma once

#include "sources/gitops/found_install.hpp"
#include "sources/gitops/repository.hpp"

// What kustomize patches aim at. Applying them is left to kustomize.
namespace preflight::gitops {

struct Patch {
  // Patterns; empty for any.
  std::string kind;
  std::string name;
  // What it may change, such as "spec.toolkit.env".
  Strings fields;
  SourceLocation location;
  // What it writes, in the shape of the object, the last first.
  std::vector<SourcedValue::Writer> writers;

  // Why it cannot be read, if so.
  std::optional<UserError> fault;

  bool aimsAt(std::string_view otherKind, std::string_view otherName) const;
  // Whether it can change what a rule or a form reads of this object.
  bool matters(View object) const;
};

// Of a kustomization, a Flux Kustomization's spec or a post-renderer; replacements and transformers included.
std::vector<Patch> patchesOf(const SourcedValue& holder, Repository& repository);
// `patch` is the patch itself, its text, or the name of its file.
std::vector<Patch> readPatch(View target, const SourcedValue& patch, Repository& repository);
// For patches on what the chart renders.
void notePatches(FoundInstall& install, const std::vector<Patch>& patches);
// The paths of the scalars and lists in a map.
Strings leavesOf(View map, const std::string& path);

}  // namespace preflight::gitops
