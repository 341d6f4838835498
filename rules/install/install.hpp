#pragma once

#include "rules/chart/render.hpp"
#include "rules/engine/context.hpp"

namespace preflight::rules {

// A value that the input does not tell, and all that stands under it.
struct UnknownValue {
  // Empty for every value.
  std::string key;
  std::string reason;
  // Set if a placeholder, such as ${NAME}, stands at this JSON pointer.
  std::string pointer;
  // The keys under it that something of higher precedence sets, which are known all the same.
  Strings setLater;
};
using UnknownValues = std::vector<UnknownValue>;

bool isUnknown(const UnknownValues& unknown, std::string_view key);

// A field of one of the chart's objects that is changed after rendering.
struct PatchedField {
  // Empty for any.
  std::string kind;
  std::string field;
  std::string reason;
};

// One release of a chart, however it was written.
struct Install {
  const ChartModel* chart = nullptr;
  // It is judged as this release. Where the input names none, a finding must hold for the other releases too.
  Version release;
  bool releaseKnown = true;
  std::string ns;

  Json values = Json::object();
  // The digits of each unquoted number, by key.
  std::map<std::string, std::string> numbersAsWritten;
  UnknownValues unknown;
  std::vector<PatchedField> patched;
  RuleIds waived;
  // The keys whose values were read from a Secret. No fix may repeat those.
  std::set<std::string> secretKeys;

  // Where the chart's objects come from: the built-in model, Helm itself, or the manifests beside the values.
  enum class Source { Model, Helm, Manifests };
  Source source = Source::Model;
  std::vector<Json> madeByHelm;
  // Why there are no objects, if that is known without the model: Helm refused the values, or they cannot be read.
  struct Failure {
    std::string message;
    std::string fix;
    Severity severity = Severity::Error;
  };
  std::optional<Failure> failure;
  // It takes the place of the install that the cluster runs, so the user's own NVIDIADrivers meet its release too.
  bool upgradesCluster = false;

  // The tool that manages it answers a failed upgrade with an uninstall.
  bool uninstallsOnFailure = false;
  // A copy of the chart may have been edited to read any key.
  bool mayReadAnyKey = false;
  // The keys that something besides the modelled chart reads, in the shape of values.
  Json otherKeysRead;
  // In an umbrella chart: the key that the values stand under, and the keys beside it that were meant for this chart.
  std::string umbrellaKey;
  Strings misplacedKeys;

  // Rendering fills these in.
  bool hasObjects = false;
  std::vector<Refusal> refusals;
  Strings unrenderedKeys;
};

// What stands in for a placeholder while the chart is rendered.
inline constexpr std::string_view kStandIn = "not-known";

// Replaces each placeholder outside a list by something that renders: the chart's default, or else the stand-in.
void replacePlaceholders(Install& install);

}  // namespace preflight::rules
