#include "rules/catalog/upgrade_rows.hpp"

#include "rules/catalog/field_reader.hpp"

namespace preflight::rules {
namespace {

SupportedVersions readSupportedVersions(const Field& pair) {
  const auto versions = pair.list<Version>(&Field::version);
  if (versions.empty() || versions.size() > 2) pair.fail("must have the oldest version, and may have the newest");
  return {versions.front(), versions.size() == 2 ? versions.back() : Version()};
}

SupportRow readSupportRow(const Field& row) {
  return {row["releases"].range(), readSupportedVersions(row["kubernetes"]), readSupportedVersions(row["containerd"]),
          row["os"].texts()};
}

UpgradeNote readUpgradeNote(const Field& row) {
  return {readConditions(row), row["unlessSet"].textOrEmpty(), copyOf(row["values"].view()), row["always"].flag()};
}

}  // namespace

UpgradeRows readUpgradeRows(const Field& section) {
  section.allow({"source"});
  return {section["support"].list<SupportRow>(readSupportRow), section["notes"].list<UpgradeNote>(readUpgradeNote),
          section["crdDefaults"].map<Settings>(&Field::text), section["gpuModels"].map<Patterns>(&Field::texts)};
}

}  // namespace preflight::rules
