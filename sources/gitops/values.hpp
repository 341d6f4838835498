#pragma once

#include "rules/install/install.hpp"
#include "sources/gitops/placeholders.hpp"

namespace preflight::gitops {

// A map of values in a file, to which more can be added.
struct Target {
  SourceLocation location;
  std::vector<Step> trail;
  std::size_t indent = 0;
};

// Helm values, merged in order, that remember where each was written. Keys are relative to the operator's chart.
class Values {
 public:
  Values() = default;
  // In an umbrella chart, the operator's values stand under a key.
  explicit Values(std::string prefix) : prefix_(std::move(prefix)) {}

  // As Helm's -f. An absent map only offers a place for fixes.
  void merge(const SourcedValue& map, const Variables& variables = {});
  // The same for the dependency's own defaults, which lack the prefix and are no place for fixes.
  void mergeOfChart(const SourcedValue& map);
  // As --set or --set-string. A path, unlike a key, is that of the whole release. Throws std::invalid_argument.
  void assign(const std::string& argument, bool asString, const SourceLocation& location);
  // From here on, whatever is under `path` is unknown until a later layer sets it.
  void markUnknown(const std::string& reason, const std::string& path = "");
  // What was just assigned to `path` is a placeholder.
  void markPlaceholder(const std::string& reason, const std::string& path);
  // Takes back the scalars and lists for which this holds.
  void forget(const std::function<bool(const std::string& key, View value)>& unwanted);

  const std::string& prefix() const { return prefix_; }
  View ofRelease() const { return merged_; }
  View ofChart() const { return prefix_.empty() ? ofRelease() : ofRelease()[prefix_]; }
  // By key.
  std::map<std::string, std::string> numbersAsWritten() const;
  rules::UnknownValues unknowns() const;
  // What was read from Secrets: the keys that got their values there, and the texts, even of those that lost.
  std::set<std::string> secretKeys() const;
  const Strings& secrets() const { return secrets_; }

  // Where the key got its value, or else its nearest parent did, or else where a fix belongs.
  SourceLocation locationOf(std::string_view key) const;
  SourceLocation locationOfPath(std::string_view path) const;
  // Where a new value would win, once the `overrides` are gone. Null if there is no such place.
  const Target* targetOf(std::string_view key) const;
  std::vector<SourceLocation> overrides(std::string_view key) const;
  // The variable that gives the key its whole value, if one does.
  std::optional<SourceLocation> variableOf(std::string_view key) const;
  // Puts the placeholders back into list items that a fix repeats.
  void restore(Json& values) const;

 private:
  struct Origin {
    SourceLocation location;
    std::size_t layer = 0;
    std::optional<std::size_t> target;
    // A scalar or a list, which replaces all that was there.
    bool whole = false;
    bool secret = false;
    std::string number;
    // Its location is that of the variable that gives the whole value.
    bool byVariable = false;
  };
  struct Unknown {
    std::string key;
    std::string reason;
    std::string pointer;
    std::size_t layer = 0;
  };
  class Layer;

  std::string pathOf(std::string_view key) const;
  std::optional<std::string> keyOf(std::string_view path) const;
  void clear(const std::string& path);
  const Origin* nearest(std::string_view path, const std::function<bool(const Origin&, bool exact)>& wanted) const;

  std::string prefix_;
  Json merged_ = Json::object();
  // By path in the release's values.
  std::map<std::string, Origin, std::less<>> origins_;
  std::vector<Unknown> unknowns_;
  Strings secrets_;
  std::vector<Target> targets_;
  // The last map that was given, or else the last that could be.
  std::optional<std::size_t> home_;
  bool homeExists_ = false;
  std::vector<std::pair<Json, Json>> itemsAsWritten_;
  std::size_t layers_ = 0;
  std::size_t defaultsLayer_ = 0;
};

}  // namespace preflight::gitops
