#include "rules/catalog/issue.hpp"

#include "rules/base/host_format.hpp"
#include "rules/catalog/field_reader.hpp"

namespace preflight::rules {
namespace {

Strings readGlobs(const Field& globs) {
  return globs.view().isArray() ? globs.texts() : Strings{globs.text()};
}

// A map of globs by key.
Conditions readGlobsByKey(const Field& map, const std::string& fact, bool negated = false) {
  Conditions conditions;
  for (auto& [key, globs] : map.map<Patterns>(readGlobs))
    conditions.push_back({fact, key, std::move(globs), {}, negated, "", map[key].path()});
  return conditions;
}

// A list of keys, each of which has this value.
Conditions readKeys(const Field& list, const std::string& fact, const std::string& value) {
  Conditions conditions;
  for (const auto& key : list.texts())
    conditions.push_back({.fact = fact, .key = key, .globs = {value}, .path = list.path()});
  return conditions;
}

Conditions readHostConditions(const Field& hostFacts) {
  Conditions conditions = readGlobsByKey(hostFacts, "host");
  for (const auto& condition : conditions) {
    if (!has(host_format::kFactNames, condition.key) && !condition.key.starts_with('/'))
      hostFacts[condition.key].fail(fmt::format("is neither a path nor one of {}", join(host_format::kFactNames)));
  }
  return conditions;
}

PolicyConditions readPolicyConditions(const Field& when) {
  PolicyConditions groups;
  const auto allOf = [&](const Conditions& conditions) {
    for (const auto& condition : conditions) groups.push_back({condition});
  };
  const auto anyOf = [&](Conditions conditions) {
    if (!conditions.empty()) groups.push_back(std::move(conditions));
  };
  if (when["release"].present()) allOf({{.fact = "release", .versions = when["release"].range()}});
  for (const auto& [section, range] : when["versions"].map<std::map<std::string, VersionRange>>(&Field::range))
    allOf({{.fact = "version", .key = section, .versions = range, .path = when["versions"][section].path()}});
  allOf(readKeys(when["on"], "enabled", "true"));
  allOf(readKeys(when["off"], "enabled", "false"));
  anyOf(readKeys(when["anyOn"], "enabled", "true"));
  allOf(readKeys(when["envUnset"], "env", ""));
  allOf(readKeys(when["envTrue"], "envIsTrue", "true"));
  allOf(readKeys(when["envNotTrue"], "envIsTrue", "false"));
  allOf(readGlobsByKey(when["env"], "env"));
  allOf(readGlobsByKey(when["envNot"], "env", true));
  allOf(readGlobsByKey(when["settings"], "field"));
  anyOf(readGlobsByKey(when["settingsNot"], "field", true));
  allOf(readKeys(when["set"], "isSet", "true"));
  allOf(readKeys(when["unset"], "isSet", "false"));

  Conditions shared;
  for (const auto& [list, others] : when["shares"].map<Patterns>(&Field::texts)) {
    for (const auto& other : others)
      shared.push_back({.fact = "shareAnItem",
                        .key = fmt::format("{} {}", list, other),
                        .globs = {"true"},
                        .path = when["shares"][list].path()});
  }
  anyOf(std::move(shared));
  return groups;
}

Conditions readNodeFacts(const Field& nodes) {
  Conditions conditions;
  for (const auto& [key, fact] :
       {std::pair{"distributions", "distribution"}, {"layouts", "layout"}, {"os", "os"}, {"families", "family"}}) {
    if (auto globs = nodes[key].texts(); !globs.empty())
      conditions.push_back({.fact = fact, .globs = std::move(globs), .path = nodes[key].path()});
  }
  for (const auto* fact : {"cloud", "runtime"}) {
    if (auto name = nodes[fact].textOrEmpty(); !name.empty())
      conditions.push_back({.fact = fact, .globs = {std::move(name)}, .path = nodes[fact].path()});
  }
  for (const auto* fact : {"runtimeVersion", "kubernetes", "osVersion"}) {
    if (nodes[fact].present()) conditions.push_back({.fact = fact, .versions = nodes[fact].range()});
  }
  if (nodes["hostStack"].flag()) conditions.push_back({.fact = "hostStack", .globs = {"true"}});
  return conditions;
}

NodeCondition readNodeCondition(const Field& nodes) {
  return {nodes["of"].textOrEmpty(),
          readNodeFacts(nodes),
          nodes["paths"].choice({"", "custom-socket", "otherwise-custom"}),
          nodes["labels"].map<Patterns>(readGlobs),
          nodes["labelsNot"].map<Patterns>(readGlobs),
          nodes["mixedSystems"].flag(),
          nodes["taintsBeyond"].present() ? std::optional(nodes["taintsBeyond"].texts()) : std::nullopt,
          nodes["every"].flag(),
          readHostConditions(nodes["host"]),
          nodes["missing"].texts()};
}

Json readValues(const Field& values) {
  if (values.present() && !values.view().isObject()) values.fail("must be a map");
  return copyOf(values.view());
}

IssueRemedy readIssueRemedy(const Field& row) {
  if (row["chartVersion"].present()) row["chartVersion"].version();
  return {row["step"].textOrEmpty(), row["chartVersion"].textOrEmpty(),
          readValues(row["values"]), row["setEnv"].map<Settings>(&Field::text),
          row["without"].texts(),    row["effect"].textOrEmpty(),
          row["note"].textOrEmpty()};
}

}  // namespace

Issue readConditions(const Field& row) {
  return {.id = row["id"].text(),
          .when = row["when"].as(readPolicyConditions),
          .nodes = row["nodes"].present() ? std::optional(row["nodes"].as(readNodeCondition)) : std::nullopt,
          .message = row["message"].text()};
}

Issue readIssue(const Field& row) {
  row.allow({"source"});
  row["confidence"].choice({"", "high", "medium", "low"});
  Issue issue = readConditions(row);
  issue.error = row["severity"].choice({"", "warning", "error"}) == "error";
  issue.path = row["path"].text();
  issue.remedies = row["remedies"].list<IssueRemedy>(readIssueRemedy);
  issue.advice = row["fix"].textOrEmpty();
  issue.kinds = row["kinds"].list<std::string>([](const Field& kind) {
    return kind.choice({"ClusterPolicy", "NVIDIADriver", "GPUCluster", "Values"});
  });
  issue.stops = row["stops"].flag();
  issue.unlessHost = readHostConditions(row["unlessHost"]);
  if (issue.judgesValues() && issue.kinds.size() > 1)
    row["kinds"].fail("must have Values alone, since its fields are Helm keys");
  if (issue.advice.empty() && issue.remedies.empty()) row["fix"].fail("is required");
  // The short form: one remedy, which `fix` puts into words.
  row.allow({"setEnv"});
  if (row["values"].present() || row["setEnv"].present()) {
    issue.remedies.push_back({.values = readValues(row["values"]),
                              .setEnv = row["setEnv"].map<Settings>(&Field::text),
                              .wording = std::exchange(issue.advice, {})});
  }
  return issue;
}

Issue readSourcedIssue(const Field& row) {
  if (row.confidence() != Confidence::High && row["severity"].textOrEmpty() == "error")
    row["severity"].fail("may be error only with high confidence");
  return readIssue(row);
}

}  // namespace preflight::rules
