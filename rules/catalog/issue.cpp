#include "rules/catalog/issue.hpp"

#include "rules/base/host_format.hpp"
#include "rules/catalog/field_reader.hpp"

namespace preflight::rules {
namespace {

Strings readGlobs(const Field& globs) {
  return globs.view().isArray() ? globs.texts() : Strings{globs.text()};
}

Patterns readHostFactPatterns(const Field& hostFacts) {
  auto patterns = hostFacts.map<Patterns>(readGlobs);
  for (const auto& entry : patterns) {
    if (!has(host_format::kFactNames, entry.first) && !entry.first.starts_with('/'))
      hostFacts[entry.first].fail(fmt::format("is neither a path nor one of {}", join(host_format::kFactNames)));
  }
  return patterns;
}

PolicyCondition readPolicyCondition(const Field& when) {
  when.only({"release", "versions", "on", "off", "anyOn", "envUnset", "envTrue", "envNotTrue", "settings",
             "settingsNot", "env", "set", "unset", "shares"});
  return {when["release"].optionalRange(),
          when["versions"].map<std::map<std::string, VersionRange>>(&Field::range),
          when["on"].texts(),
          when["off"].texts(),
          when["anyOn"].texts(),
          when["envUnset"].texts(),
          when["envTrue"].texts(),
          when["envNotTrue"].texts(),
          when["settings"].map<Patterns>(readGlobs),
          when["settingsNot"].map<Patterns>(readGlobs),
          when["env"].map<Patterns>(readGlobs),
          when["set"].texts(),
          when["unset"].texts(),
          when["shares"].map<Patterns>(&Field::texts)};
}

NodeCondition readNodeCondition(const Field& nodes) {
  nodes.only({"of", "distributions", "layouts", "os", "cloud", "runtime", "runtimeVersion", "kubernetes", "hostStack",
              "paths", "labels", "labelsNot", "osVersion", "mixedSystems", "taintsBeyond", "every", "host", "missing"});
  return {nodes["of"].textOrEmpty(),
          nodes["distributions"].texts(),
          nodes["layouts"].texts(),
          nodes["os"].texts(),
          nodes["cloud"].textOrEmpty(),
          nodes["runtime"].textOrEmpty(),
          nodes["runtimeVersion"].optionalRange(),
          nodes["kubernetes"].optionalRange(),
          nodes["hostStack"].flag(),
          nodes["paths"].choice({"", "custom-socket", "otherwise-custom"}),
          nodes["labels"].map<Patterns>(readGlobs),
          nodes["labelsNot"].map<Patterns>(readGlobs),
          nodes["osVersion"].optionalRange(),
          nodes["mixedSystems"].flag(),
          nodes["taintsBeyond"].present() ? std::optional(nodes["taintsBeyond"].texts()) : std::nullopt,
          nodes["every"].flag(),
          readHostFactPatterns(nodes["host"]),
          nodes["missing"].texts()};
}

Json readValues(const Field& values) {
  if (values.present() && !values.view().isObject()) values.fail("must be a map");
  return copyOf(values.view());
}

IssueRemedy readIssueRemedy(const Field& row) {
  row.only({"step", "chartVersion", "values", "setEnv", "without", "effect", "note"});
  if (row["chartVersion"].present()) row["chartVersion"].version();
  return {row["step"].textOrEmpty(), row["chartVersion"].textOrEmpty(),
          readValues(row["values"]), row["setEnv"].map<Settings>(&Field::text),
          row["without"].texts(),    row["effect"].textOrEmpty(),
          row["note"].textOrEmpty()};
}

}  // namespace

Issue readConditions(const Field& row) {
  return {.id = row["id"].text(),
          .when = readPolicyCondition(row["when"]),
          .nodes = row["nodes"].present() ? std::optional(readNodeCondition(row["nodes"])) : std::nullopt,
          .message = row["message"].text()};
}

Issue readIssue(const Field& row) {
  row.only({"id", "severity", "path", "when", "nodes", "message", "fix", "remedies", "values", "setEnv", "source",
            "confidence", "kinds", "stops", "unlessHost"});
  const bool error = row["severity"].choice({"", "warning", "error"}) == "error";
  Issue issue{row["id"].text(),
              error,
              row["path"].text(),
              row["when"].present() ? readPolicyCondition(row["when"]) : PolicyCondition(),
              row["nodes"].present() ? std::optional(readNodeCondition(row["nodes"])) : std::nullopt,
              row["message"].text(),
              row["remedies"].list<IssueRemedy>(readIssueRemedy),
              row["fix"].textOrEmpty(),
              row["kinds"].list<std::string>([](const Field& kind) {
                return kind.choice({"ClusterPolicy", "NVIDIADriver", "GPUCluster", "Values"});
              }),
              row["stops"].flag(),
              readHostFactPatterns(row["unlessHost"])};
  if (issue.judgesValues() && issue.kinds.size() > 1)
    row["kinds"].fail("must have Values alone, since its fields are Helm keys");
  if (issue.advice.empty() && issue.remedies.empty()) row["fix"].fail("is required");
  // The short form: one remedy, which `fix` puts into words.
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
