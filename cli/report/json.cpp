#include "cli/report/report.hpp"

namespace preflight::report {
namespace {

Json remedyAsJson(const rules::Remedy& remedy) {
  Json item = {{"text", remedy.text}};
  if (!remedy.values.empty()) item["values"] = remedy.values;
  if (!remedy.commands.empty()) item["commands"] = remedy.commands;
  if (!remedy.chartVersion.empty()) item["chartVersion"] = remedy.chartVersion;
  if (!remedy.effect.empty()) item["effect"] = remedy.effect;
  return item;
}

Json findingAsJson(const rules::Finding& finding) {
  Json item = {{"rule", finding.rule},
               {"severity", toString(finding.severity)},
               {"object", {{"kind", finding.object.kind}, {"name", finding.object.name}}},
               {"path", finding.path},
               {"message", finding.message}};
  if (!finding.object.ns.empty()) item["object"]["namespace"] = finding.object.ns;
  return item;
}

Json entriesAsJson(const std::vector<LocatedFinding>& entries) {
  Json list = Json::array();
  for (const auto& [finding, location, install] : entries) {
    Json item = findingAsJson(finding);
    item["fix"] = finding.fix;
    if (!install.empty()) item["install"] = install;
    for (const auto& remedy : finding.remedies) item["remedies"].push_back(remedyAsJson(remedy));
    for (const auto& quote : finding.evidence) {
      Json& quoted = item["evidence"].emplace_back(Json{{"source", quote.source}, {"text", quote.text}});
      if (quote.line > 0) quoted["line"] = quote.line;
    }
    if (!finding.values.empty()) item["values"] = finding.values;
    if (!finding.patch.empty()) item["patch"] = finding.patch;
    if (finding.nodes.count > 0) item.update({{"nodes", finding.nodes.names}, {"nodeCount", finding.nodes.count}});
    if (!location.file.empty())
      item.update({{"file", location.file}, {"line", location.line}, {"column", location.column}});
    list.push_back(std::move(item));
  }
  return list;
}

Json installAsJson(const Install& install) {
  Json item = {{"name", install.name},
               {"file", install.location.file},
               {"line", install.location.line},
               {"namespace", install.ns}};
  if (!install.version.empty()) item["version"] = install.version;
  if (!install.remarks.empty()) item["remarks"] = install.remarks;
  for (const auto& [key, reason] : install.unknown) item["unknown"].push_back({{"key", key}, {"reason", reason}});
  if (!install.merged.values.empty()) item["values"] = install.merged.values;
  return item;
}

}  // namespace

std::string asJson(const Report& report) {
  Json document = {{"findings", entriesAsJson(report.entries)},
                   {"complete", report.complete()},
                   {"skipped", Json::array()},
                   {"waived", Json::array()},
                   {"catalogDate", formatDate(report.catalogDate)}};
  if (!report.catalogWarning.empty()) document["catalogWarning"] = report.catalogWarning;
  for (const auto& record : report.skipped) {
    Json& item = document["skipped"].emplace_back(Json{{"rule", topicOf(record)}, {"reason", record.located()}});
    if (!record.file.empty()) item["file"] = record.file;
    if (record.line > 0) item["line"] = record.line;
    if (!record.fix.empty()) item["fix"] = record.fix;
    if (record.gap == Gap::UnreadFile) document["passedOver"].push_back(record.located());
  }
  for (const auto& finding : report.waived) document["waived"].push_back(findingAsJson(finding));
  if (!report.merged.values.empty()) document["values"] = report.merged.values;
  for (const auto& install : report.installs) document["installs"].push_back(installAsJson(install));
  for (const auto& [name, at] : report.policies)
    document["policies"].push_back({{"kind", name.kind}, {"name", name.name}, {"file", at.file}, {"line", at.line}});
  if (report.changes) {
    Json& changes = document["changes"] = Json::array();
    for (const auto& [component, from, to, nodeCount, effect] : *report.changes)
      changes.push_back(
          {{"component", component}, {"from", from}, {"to", to}, {"nodeCount", nodeCount}, {"effect", effect}});
  }
  if (!report.repairs.empty()) document["repairs"] = entriesAsJson(report.repairs);
  if (report.health)
    document["health"] = {{"state", toString(report.health->state)}, {"summary", report.health->summary}};
  for (const auto& chain : report.chains) {
    Json item = {{"nodes", chain.nodes.names}, {"nodeCount", chain.nodes.count}};
    for (const auto& [name, state] : chain.links) item["links"].push_back({{"name", name}, {"state", state}});
    if (!chain.stopsAt.empty()) item["stopsAt"] = chain.stopsAt;
    document["chains"].push_back(std::move(item));
  }
  return prettyJson(document);
}

}  // namespace preflight::report
