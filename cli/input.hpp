#pragma once

#include "cli/kind_typos.hpp"
#include "cli/setup.hpp"
#include "sources/gitops/discovery.hpp"

namespace preflight::cli {

// What check finds under its paths. Throws UserError, also when there is nothing to judge and that is not allowed.
class Input {
 public:
  Input(const Arguments& arguments, const rules::Configuration& configuration);
  Input(const Input&) = delete;
  Input& operator=(const Input&) = delete;

  gitops::Repository& repository() { return repository_; }
  gitops::Discovery& found() { return found_; }

  // All that it has to judge are configs, which the cluster's own policy may load.
  bool hasOnlyConfigs() const;

 private:
  bool mayBeJudged() const;
  void observe(const gitops::File& file, const manifest::Object& object);
  void requireSomething() const;

  const Arguments& arguments_;
  const Strings chartKeys_;
  KindTypos typos_;
  // Files of the operator's Helm values, each with a line.
  std::map<const gitops::File*, std::size_t> valuesFiles_;
  std::optional<UserError> misfit_;
  std::set<rules::Skipped> unreadObjects_;
  std::string otherRelease_;
  bool anyObject_ = false;
  bool anySharedWorkload_ = false;
  gitops::Repository repository_;
  gitops::Discovery found_;
};

}  // namespace preflight::cli
