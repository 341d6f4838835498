#pragma once

#include <span>

#include "io/system/error.hpp"
#include "sources/gitops/found_install.hpp"
#include "sources/gitops/repository.hpp"

namespace preflight::gitops {

// The objects that others refer to by kind and name.
class Directory {
 public:
  void add(SourcedValue object);
  // In the order in which they were added.
  std::span<const SourcedValue> named(std::string_view kind, std::string_view name) const;
  // Whether one of Flux's sources of this name mentions the chart.
  bool isOperatorSource(std::string_view name) const { return operatorSources_.contains(name); }

 private:
  std::map<std::string, std::vector<SourcedValue>> objects_;
  std::set<std::string, std::less<>> operatorSources_;
};

// What all build scopes share.
struct RepoIndex {
  Repository& repository;
  const rules::Configuration& configuration;
  // From --var.
  Variables given;
  Directory everything;
  // The builds that each file is a part of.
  std::map<const File*, std::set<std::size_t>> builds;
  // Local charts that a release installs, and files that one takes values from.
  std::set<std::string> used;
  // The texts of the variables from Secrets that were filled in.
  std::set<std::string> usedSecrets;
};

// Where a release is read: in one kustomize build, or loose. What cannot be read at all throws UserError.
class BuildScope {
 public:
  explicit BuildScope(RepoIndex& surroundings) : repo(surroundings) {}

  RepoIndex& repo;
  Directory own;
  std::optional<std::size_t> build;
  // The namespace that the build gives its objects.
  std::string ns;
  // Run when the first placeholder is met.
  std::function<Variables()> findVariables;
  // The objects that were looked up.
  std::vector<SourcedValue> consulted;
  // What a form has seen but cannot judge.
  std::vector<rules::Skipped> skipped;

  const Variables& variables();
  // Runs `read` with further variables.
  void with(const Variables& more, const std::function<void()>& read);
  // A scalar with its variables filled in; and the same, but empty unless it is known.
  Expansion text(const SourcedValue& scalar);
  std::string known(const SourcedValue& scalar);
  std::string resolvedNamespace(const SourcedValue& object);

  // What `asker` means by this name: first what the build has, else the nearest. Several if an overlay merges them.
  std::vector<SourcedValue> find(const SourcedValue& asker, std::string_view kind, const std::string& name,
                                 const std::string& inNamespace);

  // One key of a ConfigMap or Secret.
  struct DataEntry {
    // Absent if it is not there, or cannot be read.
    SourcedValue text;
    std::string whyUnknown;
    // The object is there, but lacks the key.
    bool lacksKey = false;
    // No file has an object of that name.
    bool absent = false;
  };
  DataEntry entry(const SourcedValue& asker, std::string_view kind, const SourcedValue& name, const std::string& key,
                  const std::string& inNamespace);

  // The ways in which forms give values: a map, a string of YAML, a file, or a --set flag.
  void mergeMap(FoundInstall& install, const SourcedValue& map);
  void mergeText(FoundInstall& install, const SourcedValue& text);
  void mergeEntry(FoundInstall& install, const DataEntry& entry);
  // Returns false if the file is not there.
  bool mergeFile(FoundInstall& install, const std::string& path, const SourcedValue& naming);
  // The file stands beside the one that names it. If the name is marked as secret, so are its values.
  void mergeNamedFile(FoundInstall& install, const SourcedValue& name, bool optional = false);
  // Commas are text, unless the value is a {list}.
  void assign(FoundInstall& install, const std::string& path, const SourcedValue& value, bool asString);

 private:
  std::optional<Variables> variables_;
};

UserError faultAt(const SourcedValue& written, std::string_view cause);
// The text of a ConfigMap's or Secret's key, decoded. Absent if it has none.
SourcedValue dataOf(Repository& repository, const SourcedValue& object, const std::string& key);

}  // namespace preflight::gitops
