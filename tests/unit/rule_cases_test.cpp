#include "io/system/system.hpp"
#include "tests/support/scenario.hpp"
#include "tests/unit/expect.hpp"

namespace preflight::tests {
namespace {

void expectFindings(const std::string& rule, View given, const rules::Findings& findings, const std::string& name) {
  std::string_view worst = "pass";
  std::string text;
  std::set<std::string> otherErrors;
  bool firstHolds = !given["first"].present();
  bool rowFired = !given["row"].present();
  for (const auto& finding : findings) {
    expect(!finding.fix.empty() && !finding.message.empty(), name + ": " + finding.rule + " needs a message and a fix");
    if (finding.rule != rule) {
      if (finding.isError()) otherErrors.insert(finding.rule);
      continue;
    }
    if (worst != "error") worst = toString(finding.severity);
    text.append(finding.message).append("\n");
    for (const auto& remedy : finding.remedies) text.append(remedy.describe()).append("\n");
    if (given["first"].present()) firstHolds = firstHolds || contains(finding.fix, given["first"].str());
    rowFired = rowFired || finding.subject.substr(0, finding.subject.find(' ')) == given["row"].str();
  }
  expectEqual(worst, copyOf(given["expect"]), name);
  expectEqual(otherErrors, given["also"].present() ? copyOf(given["also"]) : Json::array(), name + ": other errors");
  expect(firstHolds, name + ": its first remedy is wrong in " + text);
  expect(!given["lacks"].present() || !contains(text, given["lacks"].str()), name + ": says " + text);
  if (const auto first = std::ranges::find(findings, rule, &rules::Finding::rule);
      given["gives"].present() && first != findings.end())
    expectEqual(first->values.is_null() ? Json("none") : first->values, copyOf(given["gives"]), name);
  expect(rowFired, name + ": its row should fire");
  expect(contains(text, given["says"].str()), name + ": says " + text);
}

void expectRepair(const Scenario& scenario, View given, const rules::Findings& findings, const std::string& name) {
  const Json patch = combinedPatch(findings);
  expectEqual(!patch.empty(), given["adds"].present() || given["mounts"].present(), name + ": being repaired");
  if (patch.empty()) return;
  const Json repaired = scenario.object().patch(patch);
  Json added;
  for (const View variable : View(repaired).at("spec.toolkit.env").items()) {
    if (!given["env"][variable["name"].str()].present()) added.push_back(copyOf(variable["name"]));
  }
  expectEqual(added, copyOf(given["adds"]), name);
  const View socket = View(repaired).at("spec.volumes").named("containerd-socket");
  expectEqual(copyOf(socket.at("hostPath.path")), copyOf(given["mounts"]), name);
  // An audit judges the stored policy, whatever becomes of this copy.
  if (given["crash"].present()) return;
  for (const auto& left : scenario.judge(repaired)) {
    expect(!left.rule.starts_with("containerd-"), name + ": the repair leaves " + left.message);
  }
}

// The one value that the chart does not pass through under its own name.
Json specFromValues(Json values) {
  const Json resource = copyOf(View(values).at("driver.nvidiaDriverCRD.enabled"));
  if (!resource.is_null()) values["driver"]["useNvidiaDriverCRD"] = resource;
  return values;
}

void expectValuesClearErrors(const Scenario& scenario, const rules::Findings& findings, const std::string& name) {
  for (const auto& finding : findings) {
    if (!finding.isError() || finding.object.kind != "ClusterPolicy") continue;
    if (finding.values.is_null()) continue;
    Json changed = scenario.object();
    changed["spec"].merge_patch(specFromValues(finding.values));
    for (const auto& left : scenario.judge(changed)) {
      expect(!left.isError() || left.rule != finding.rule, name + ": the values leave " + left.message);
    }
  }
}

bool hasCase(std::string_view rule, std::string_view field, std::string_view value) {
  return std::ranges::any_of(View(ruleCases())[rule].entries(),
                             [&](const auto& entry) { return View(entry.second)[field].str() == value; });
}

}  // namespace

BOOST_AUTO_TEST_SUITE(rule_cases)

BOOST_AUTO_TEST_CASE(each_case_gives_what_it_expects) {
  for (const auto& [rule, cases] : View(ruleCases()).entries()) {
    expect(rules::findRule(rules::allRules(), rule) != nullptr, rule + " is no rule");
    for (const auto& [title, given] : View(cases).entries()) {
      const auto name = fmt::format("{}, {}", rule, title);
      const Scenario scenario(copyOf(given));
      const auto findings = scenario.judge(scenario.object());
      expectFindings(rule, given, findings, name);
      expectRepair(scenario, given, findings, name);
      if (given["health"].present())
        expectEqual(toString(scenario.audit().health.state), copyOf(given["health"]), name + ": its health");
      if (!given["crash"].present()) expectValuesClearErrors(scenario, findings, name);
    }
  }
}

BOOST_AUTO_TEST_CASE(each_rule_is_unique_tested_and_documented) {
  const std::string manual = readSmallFile(projectFile("docs/rules.md"));
  for (const auto& rule : rules::allRules()) {
    const std::string id(rule.id);
    expect(rules::findRule(rules::allRules(), id) == &rule, id + " is declared twice");
    expect(!rule.summary.empty() && !rule.fix.empty() && !rule.symptoms.empty(), id + " is not fully described");
    expect(hasCase(id, "expect", "error") || hasCase(id, "expect", "warning"), id + " has no firing case");
    expect(hasCase(id, "expect", "pass"), id + " has no passing case");
    expect(contains(manual, "\n## " + id + "\n"), id + " has no heading in docs/rules.md");
  }
}

BOOST_AUTO_TEST_CASE(each_check_declares_exactly_the_kinds_that_it_reads) {
  std::map<const rules::Check*, rules::Kinds> read;
  for (const auto& cases : ruleCases()) {
    for (const auto& given : cases) {
      const Scenario scenario(given);
      const rules::Environment environment = scenario.environment();
      for (const auto subject : {rules::subjectOf(scenario.object()), rules::Subject::Stack}) {
        rules::Context context(environment, scenario.object(), subject, scenario.oldObject());
        for (const auto& rule : rules::allRules()) {
          for (const auto& check : rule.checks) {
            rules::Findings ignored;
            if (check.run && has(check.subjects, subject)) check.run(context, ignored);
            read[&check] |= context.takeKindsRead();
          }
        }
      }
    }
  }
  for (const auto& rule : rules::allRules()) {
    for (const auto& check : rule.checks) {
      if (!check.run) continue;
      for (const auto& kind : rules::kKinds) {
        const bool declared =
            has(check.required, kind.id) || has(check.partialWithout, kind.id) || has(check.optional, kind.id);
        expectEqual(read[&check].test(indexOf(kind.id)), declared, fmt::format("{} reading {}", rule.id, kind.plural));
      }
    }
  }
}

BOOST_AUTO_TEST_CASE(each_table_row_fires) {
  const auto& catalog = stockConfiguration().catalog;
  for (const auto& row : catalog.knownIssues) expect(hasCase("known-issue", "row", row.id), row.id);
  for (const auto& row : catalog.platforms) expect(hasCase("platform-owns-stack", "row", row.id), row.id);
  for (const auto& row : catalog.hosts.needs) expect(hasCase("host-unprepared", "row", row.id), row.id);
  for (const auto& row : catalog.draIssues) expect(hasCase("dra-unsupported", "row", row.id), row.id);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace preflight::tests
