#include "webhook/cli/values.hpp"

#include "webhook/system/error.hpp"

namespace preflight::cli {
namespace {

void collectNumbers(const manifest::Place& place, const std::string& path, Json& numbers) {
  if (!place.number.empty()) numbers[path] = place.number;
  for (const auto& part : place.parts) {
    if (!part.key.empty())
      collectNumbers(part, path.empty() ? part.key : fmt::format("{}.{}", path, part.key), numbers);
  }
}

// The chart copies nearly every value to the field of the same name.
std::optional<std::string> valuesPathOf(const rules::Finding& finding) {
  const bool resource = finding.object.kind == "NVIDIADriver" && finding.object.name == "default";
  if ((!resource && finding.object.kind != "ClusterPolicy") || !finding.path.starts_with("spec.")) return std::nullopt;
  std::string path = finding.path.substr(5);
  if (!resource) return replaceAll(path, "driver.useNvidiaDriverCRD", "driver.nvidiaDriverCRD.enabled");
  if (path.starts_with("gds") || path.starts_with("gdrcopy")) return path;
  if (path.starts_with("tolerations")) return "daemonsets." + path;
  return (path.starts_with("nodeSelector") ? "driver.nvidiaDriverCRD." : "driver.") + path;
}

}  // namespace

ValuesFiles::ValuesFiles(const Strings& paths) {
  for (const auto& path : paths) {
    File& file = files_.emplace_back(File{.source = manifest::Source::read(path)});
    file.tree = manifest::readSingleDocument(file.source, printNote);
    const View values = file.tree.value;
    if ((values.present() && !values.isObject()) || values["apiVersion"].present()) {
      throw UserError(file.source.name, file.tree.place.position.line, "is not a map of Helm values");
    }
  }
}

void ValuesFiles::judge(const rules::Environment& environment, const rules::RuleIds& waived,
                        report::Report& report) const {
  for (const auto& [source, tree] : files_) {
    Json object = {{"kind", "Values"}, {"metadata", {{"name", source.name}}}, {"values", tree.value}};
    collectNumbers(tree.place, "", object["numbersAsWritten"]);
    report.checked.push_back(rules::ObjectName::of(object));
    for (auto& finding : rules::evaluate(object, rules::Subject::HelmValues, environment, {.alsoWaived = waived})) {
      auto location = locate(source, tree.place, finding.path);
      report.entries.push_back({std::move(finding), std::move(location)});
    }
  }
}

std::optional<report::Location> ValuesFiles::originOf(const rules::Finding& finding) const {
  const auto path = valuesPathOf(finding);
  if (!path || files_.empty()) return std::nullopt;
  // The file that says most of the path, and of those the last.
  const auto closest = std::max_element(files_.rbegin(), files_.rend(), [&](const File& a, const File& b) {
    return a.tree.place.nearest(*path).second < b.tree.place.nearest(*path).second;
  });
  return locate(closest->source, closest->tree.place, *path);
}

}  // namespace preflight::cli
