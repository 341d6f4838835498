#pragma once

#include <span>

#include "io/system/error.hpp"
#include "sources/gitops/install.hpp"
#include "sources/gitops/repository.hpp"

namespace preflight::gitops {

// The objects that others refer to by kind and name.
class Directory {
 public:
  void add(Written object);
  // In the order in which they were added.
  std::span<const Written> named(std::string_view kind, std::string_view name) const;
  // Whether one of Flux's sources of this name mentions the chart.
  bool isOperatorSource(std::string_view name) const { return operatorSources_.contains(name); }

 private:
  std::map<std::string, std::vector<Written>> objects_;
  std::set<std::string, std::less<>> operatorSources_;
};

// What all sites share.
struct Surroundings {
  Repository& repository;
  const rules::Configuration& configuration;
  // From --var.
  Variables given;
  Directory everything;
  // The builds that each file is a part of.
  std::map<const File*, std::set<std::size_t>> builds;
  // Local charts that a release installs, and files that one takes values from.
  std::set<std::string> used;
};

// Where a release is read: in one kustomize build, or loose. What cannot be read at all throws UserError.
class Site {
 public:
  explicit Site(Surroundings& surroundings) : around(surroundings) {}

  Surroundings& around;
  Directory own;
  std::optional<std::size_t> build;
  // The namespace that the build gives its objects.
  std::string space;
  // Run when the first placeholder is met.
  std::function<Variables()> findVariables;
  // The objects that were looked up.
  std::vector<Written> consulted;
  // What a form has seen but cannot judge.
  Strings unjudged;

  const Variables& variables();
  // Runs `read` with further variables.
  void with(const Variables& more, const std::function<void()>& read);
  // A scalar with its variables filled in; and the same, but empty unless it is known.
  Expansion text(const Written& scalar);
  std::string known(const Written& scalar);
  std::string spaceOf(const Written& object);

  // What `asker` means by this name: first what the build has, else the nearest. Several if an overlay merges them.
  std::vector<Written> find(const Written& asker, std::string_view kind, const std::string& name,
                            const std::string& inSpace);

  // One key of a ConfigMap or Secret.
  struct Entry {
    // Absent if it is not there, or cannot be read.
    Written text;
    std::string whyUnknown;
    // The object is there, but lacks the key.
    bool lacksKey = false;
    // No file has an object of that name.
    bool absent = false;
  };
  Entry entry(const Written& asker, std::string_view kind, const Written& name, const std::string& key,
              const std::string& inSpace);

  // The ways in which forms give values: a map, a string of YAML, a file, or a --set flag.
  void layMap(Install& install, const Written& map);
  void layText(Install& install, const Written& text);
  void layEntry(Install& install, const Entry& entry);
  // Returns false if the file is not there.
  bool layFile(Install& install, const std::string& path, const Written& naming);
  // The file stands beside the one that names it.
  void layNamedFile(Install& install, const Written& name, bool optional = false);
  // Commas are text, unless the value is a {list}.
  void assign(Install& install, const std::string& path, const Written& value, bool asString);

 private:
  std::optional<Variables> variables_;
};

UserError faultAt(const Written& written, std::string_view cause);
// The text of a ConfigMap's or Secret's key, decoded. Absent if it has none.
Written dataOf(Repository& repository, const Written& object, const std::string& key);

}  // namespace preflight::gitops
