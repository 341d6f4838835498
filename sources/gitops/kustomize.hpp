#pragma once

#include "sources/gitops/build_scope.hpp"
#include "sources/gitops/patches.hpp"

// Which files are applied together. Only kubectl builds them.
namespace preflight::gitops {

// One kustomization, with all that it includes, as one thing applies it.
struct Build {
  std::string folder;
  // A Flux Kustomization or an Argo CD Application, and its part that kustomize reads. Absent if none names the folder.
  SourcedValue applier;
  SourcedValue settings;
  // The outermost first.
  std::vector<SourcedValue> kustomizations;
  // Each with the namespace that it is given, which may be empty.
  std::vector<std::pair<const File*, std::string>> files;
  // The stretch of those that one kustomization includes. The first is the applier's, and has them all.
  struct Subtree {
    const File* kustomization = nullptr;
    std::size_t begin = 0;
    std::size_t end = 0;
  };
  std::vector<Subtree> subtrees{{}};
  // In the order in which they are applied, each with the index of its subtree.
  std::vector<std::pair<const Patch*, std::size_t>> patches;
  // What the folder stands for, where it has no kustomization.
  Strings resources;
  // The first thing that kustomize would have to fetch.
  std::string remote;
  // Its kustomizations include each other, or too many files.
  bool endless = false;

  const SourcedValue& top() const {
    return applier.present() || kustomizations.empty() ? applier : kustomizations.front();
  }
  bool reaches(std::size_t subtree, const File* file) const;
};

class Kustomizations {
 public:
  // Adds the files that are referred to from outside the given paths.
  explicit Kustomizations(Repository& repository);

  // A base counts only as a part of its overlays.
  const std::vector<Build>& builds() const { return builds_; }
  Build buildOf(const File& kustomization) const;
  bool isPatch(const File& file) const { return patchFiles_.contains(&file); }
  // The kustomization beside it lists other files, and none lists this one.
  // With `orFromAbove`, that of the parent folder counts too.
  bool isLeftOut(const File& file, bool orFromAbove = false) const;
  // Whether the kustomization beside it lists it.
  bool isListed(const File& file) const { return listing_.contains(file.folder()) && included_.contains(&file); }
  // The components that nothing includes, and the resources that are not at hand.
  const std::set<rules::Skipped>& skipped() const { return skipped_; }
  // The ConfigMaps and Secrets that a kustomization generates, less their hashes.
  const std::vector<SourcedValue>& generatedBy(const File& file) const;

 private:
  struct Kustomization {
    SourcedValue document;
    std::vector<const File*> includes;
    std::vector<Patch> patches;
    std::vector<SourcedValue> generated;
    std::string remote;
  };

  void discover(const File& file);
  void readKustomization(const File& file);
  void addApplier(const SourcedValue& applier, const SourcedValue& path, const SourcedValue& settings);
  const File* resolve(const std::string& path, const File& from);
  void gather(Build& build, const File& file, const std::string& ns, std::size_t subtree,
              std::set<const File*>& open) const;

  Repository& repository_;
  std::map<const File*, Kustomization> all_;
  std::set<const File*> included_;
  std::set<const File*> patchFiles_;
  // The folders whose kustomizations include anything.
  std::set<std::string> listing_;
  std::deque<std::vector<Patch>> applierPatches_;
  std::set<rules::Skipped> skipped_;
  std::vector<Build> builds_;
  // For each build, the files that it starts from.
  std::vector<std::vector<const File*>> starts_;
};

// The objects that kubectl makes of a build, each with the files and patches that wrote it. Throws UserError.
std::vector<SourcedValue> runKustomize(const Build& build, const std::vector<SourcedValue>& originals,
                                       Repository& repository);
// What a Flux Kustomization substitutes.
Variables variablesOf(const SourcedValue& applier, RepoIndex& repo);

}  // namespace preflight::gitops
