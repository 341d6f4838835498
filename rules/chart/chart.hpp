#pragma once

#include <set>

#include "rules/catalog/catalog.hpp"

namespace preflight::rules {

// Gives the value of a Helm key, such as "driver.version".
using ValueLookup = std::function<View(std::string_view key)>;

// One release of a chart: which keys it reads, and which fields they become.
class Chart {
 public:
  // The newest release in the model that is not newer than this one, or else the oldest.
  Chart(const ChartModel& model, const Version& release);
  // The GPU Operator's.
  Chart(const Catalog& catalog, const Version& release) : Chart(catalog.chart(), release) {}

  const Version& version() const { return version_; }
  const ChartModel& model() const { return model_; }
  bool isGuessed() const { return has(model_.unseen, version_); }
  bool covers(const ChartRow& row) const { return row.releases.contains(version_); }

  Json defaults() const;
  // Of a key that has no keys under it.
  View defaultOf(std::string_view key) const;
  // Whether setting the key can have any effect.
  bool reads(std::string_view key) const;
  // Whether this switch is one of the conditions of a ConfigMap that the chart makes.
  bool makesConfigMapIf(std::string_view key) const;
  // The same, of every key under it too.
  bool readsWhole(std::string_view key) const;
  // The names that it reads right under a key, or at the top.
  Strings keysUnder(std::string_view parent) const;

  // The row that makes the chart's object of this kind, or null.
  const ChartObject* objectOf(std::string_view kind) const;
  bool makes(std::string_view kind, const ValueLookup& values) const;
  // The Helm key behind a field, or behind a part of one: "toolkit.env[1]" for "spec.toolkit.env[1]". Empty if none is.
  std::string keyOf(std::string_view kind, std::string_view path) const;
  // The field that a key becomes, and the row that says so.
  struct Destination {
    std::string path;
    const ChartField* row = nullptr;
  };
  std::optional<Destination> fieldOf(std::string_view kind, std::string_view key) const;
  // The values that one of the chart's objects shows, less the defaults.
  Json valuesBehind(View object) const;

 private:
  void forEachKey(const std::function<void(std::string_view key)>& visit) const;

  const ChartModel& model_;
  Version version_;
};

// What a template's `if` makes of a value. Any text is set, "false" too.
bool isSet(View value);
bool holds(const ValueTest& test, View value);

}  // namespace preflight::rules
