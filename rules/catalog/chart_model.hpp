#pragma once

#include "rules/base/json.hpp"
#include "rules/base/text.hpp"
#include "rules/base/version.hpp"

// What a chart does with its values. scripts/add-chart-release records that for the GPU Operator's.
namespace preflight::rules {

// One condition of a template.
struct ValueTest {
  // Set and Unset go by Helm's idea of empty. Unknown depends on more than values.
  enum class Wants { Set, Unset, True, False, NotNull, Null, Unknown };
  std::string key;
  Wants wants = Wants::Set;
};

// Holds in some releases, and there when all its tests do.
struct ChartRow {
  VersionRange releases;
  std::vector<ValueTest> tests;
};

struct ChartObject : ChartRow {
  std::string source;
  std::string apiVersion;
  std::string kind;
  // Instead of a kind: the key of a list of whole objects.
  std::string each;
};

struct ChartField : ChartRow {
  // Printed bare and so read as YAML again, in quotes, as it is, into the map that is there, as a block of text,
  // as a list with commas, or as the tag of the image that is there.
  enum class Form { Bare, Quoted, Whole, Merged, Block, Joined, Tag };
  std::string source;
  // "env[NAME]" stands for the item of that name.
  std::string field;
  // A key of the map at `field`, which may have dots.
  std::string entry;
  // Empty for a constant.
  std::string key;
  Form form = Form::Bare;
  // The constant, or what stands in for an empty value.
  Json value;
  bool whenSet = false;
};

// A value that only other objects use, such as the operator's Deployment.
struct ChartRead : ChartRow {
  std::string key;
  // What stands under the key is used too.
  bool whole = false;
  // A template loops over it.
  bool list = false;
};

struct ChartDefault : ChartRow {
  std::string key;
  Json value;
};

struct ChartModel {
  // Oldest first.
  std::vector<Version> releases;
  std::vector<ChartObject> objects;
  // In order of key, as are the defaults.
  std::vector<ChartField> fields;
  std::vector<ChartRow> refusals;
  std::vector<ChartRead> reads;
  std::vector<ChartDefault> defaults;
  // The releases whose templates were not seen, and are taken to be those of the release before.
  std::vector<Version> unseen;
  // It is the chart nvidia-device-plugin, and not gpu-operator.
  bool ofPlugin = false;
};

// What to write in place of a key that a release ignores.
struct MovedKey {
  std::string glob;
  // The row counts only in releases that read this. {last} is the last part of the ignored key.
  std::string instead;
  std::string fix;
};

class Field;
ChartModel readChartModel(const Field& chart);

// Each is read when first asked for.
const ChartModel& builtInChartModel();
const ChartModel& pluginChartModel();

}  // namespace preflight::rules
