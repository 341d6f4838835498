#include "cli/report/report.hpp"

namespace preflight::report {
namespace {

std::string fileUri(std::string_view file) {
  if (file.starts_with("./")) file.remove_prefix(2);
  std::string uri = file.starts_with('/') ? "file://" : "";
  for (const char c : file) {
    const auto byte = static_cast<unsigned char>(c);
    uri += isAlphanumeric(c) || contains("/-._~", {&c, 1}) ? std::string(1, c) : fmt::format("%{:02X}", byte);
  }
  return uri;
}

// GitHub refuses a result without a file, so an object that came from none gets a path made of its name.
std::string standInFor(const rules::ObjectName& object) {
  std::string path = "cluster";
  for (const auto& part : {object.kind, object.ns, object.name}) {
    if (!part.empty()) path += "/" + replaceAll(replaceAll(part, "/", "_"), "..", "__");
  }
  return path;
}

// In a SARIF message, [text](target) is a link.
Json sarifMessage(std::string text) {
  return {{"text", replaceAll(std::move(text), "](", "] (")}};
}

Json sarifResult(const LocatedFinding& entry, std::size_t ruleIndex) {
  const auto& [finding, at, install] = entry;
  Json location = {
      {"logicalLocations",
       Json::array({{{"fullyQualifiedName", fmt::format("{} {}", finding.object.describe(), finding.path)}}})}};
  const Location place = at.file.empty() ? Location{standInFor(finding.object), 1, 1} : at;
  location["physicalLocation"] = {{"artifactLocation", {{"uri", fileUri(place.file)}}},
                                  {"region", {{"startLine", place.line}, {"startColumn", place.column}}}};
  return {{"ruleId", finding.rule},
          {"ruleIndex", ruleIndex},
          {"level", toString(finding.severity)},
          {"message", sarifMessage(summaryOf(finding))},
          {"locations", Json::array({std::move(location)})},
          {"partialFingerprints",
           {{"gpuPreflight/v1",
             stableHash(fmt::format("{} {} {}", finding.rule, install.empty() ? finding.object.describe() : at.file,
                                    finding.subject))}}}};
}

}  // namespace

std::string asSarif(const Report& report) {
  Json descriptors = Json::array();
  Json results = Json::array();
  std::map<std::string, std::size_t> indexes;
  for (const auto& entry : report.entries) {
    const auto [index, isNew] = indexes.emplace(entry.finding.rule, indexes.size());
    if (isNew) {
      const rules::Rule& rule = *rules::findRule(*report.ruleList, entry.finding.rule);
      descriptors.push_back({{"id", rule.id},
                             {"shortDescription", {{"text", rule.summary}}},
                             {"fullDescription", {{"text", rule.details}}},
                             {"help", {{"text", rule.fix}}}});
    }
    results.push_back(sarifResult(entry, index->second));
  }
  Json notifications = Json::array();
  const auto notify = [&](std::string_view text, std::string_view level = "note") {
    notifications.push_back({{"level", level}, {"message", sarifMessage(inert(text))}});
  };
  for (const auto& judged : judgedOf(report)) notify("judged " + judged);
  for (const auto& note : notesOf(report)) notify(note.describe(), note.isInstall() ? "error" : "note");
  for (const auto& record : report.skipped) {
    if (!record.rule.empty()) notify(fmt::format("{} was skipped: {}", record.rule, record.reason));
  }
  if (!report.catalogWarning.empty()) notify(report.catalogWarning);
  const Json run = {
      {"tool", {{"driver", {{"name", "gpu-preflight"}, {"version", PREFLIGHT_VERSION}, {"rules", descriptors}}}}},
      {"invocations",
       Json::array({{{"executionSuccessful", report.complete()}, {"toolConfigurationNotifications", notifications}}})},
      {"results", results}};
  return prettyJson(
      {{"$schema", "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"},
       {"version", "2.1.0"},
       {"runs", Json::array({run})}});
}

}  // namespace preflight::report
