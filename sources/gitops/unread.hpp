#pragma once

#include "sources/gitops/kustomize.hpp"

namespace preflight::gitops {

// What reading the installs has shown about the files.
struct FilesRead {
  // Those that gave an install or a record of their own.
  std::set<const File*> accountedFor;
  // The files with the operator's objects, and the kustomizations that lead to those.
  std::set<const File*> ofOperator;
};

// A record for each other file that does not parse, or that installs the chart in a way that is not read.
std::set<rules::Skipped> accountForOtherFiles(const RepoIndex& repo, const Kustomizations& kustomizations,
                                              const FilesRead& read);

// The command that judges an install by its values. The version may be empty.
std::string adviceToGiveValues(const File& file, std::string_view version);

}  // namespace preflight::gitops
