#include "rules/base/secrets.hpp"
#include "rules/cluster/withhold.hpp"
#include "rules/diagnosis/findings.hpp"
#include "sources/bundle/digest.hpp"
#include "tests/support/scenario.hpp"
#include "tests/unit/expect.hpp"

namespace preflight::tests {
namespace {

const rules::FailureModel& failureModel() {
  return stockConfiguration().catalog.failureModel();
}

std::string quotedError(const std::string& log) {
  const auto reading = readClues(failureModel(), {{"log", log, "some-container", true}}, {});
  return reading.quotes.empty() ? "" : reading.quotes.front().text;
}

Json faultsOf(const rules::Findings& findings) {
  Json faults = Json::array();
  for (const auto& finding : findings) faults.push_back({finding.rule, toString(finding.severity), finding.path});
  return faults;
}

}  // namespace

BOOST_AUTO_TEST_SUITE(diagnosis)

BOOST_AUTO_TEST_CASE(no_row_is_hidden_by_another) {
  std::set<std::string> ids;
  for (const auto& row : failureModel().failures) {
    expect(ids.insert(row.id).second, row.id + " is there twice");
    std::string line;
    for (const auto& fragment : row.text) line += fragment.pieces.front() + " ";
    const rules::Clue clue{"log", line, row.containers.empty() ? "" : row.containers.front(), true};
    const auto sightings = sightingsIn(failureModel(), {clue}, {});
    expectEqual(sightings.empty() ? "nothing" : sightings.front().known->id, row.id, line);
  }
}

BOOST_AUTO_TEST_CASE(fixes_name_only_fields_that_are_filled_in) {
  for (const auto& row : failureModel().failures) {
    for (const auto& cause : row.causes) {
      const std::string text = fmt::format("{} {} {}", cause.text, cause.fix, cause.everywhere);
      const std::string plain = rules::withPlainWords(text);
      for (auto open = plain.find('{'); open != std::string::npos; open = plain.find('{', open + 1)) {
        const auto name = plain.substr(open + 1, plain.find('}', open) - open - 1);
        expect(!isDnsLabel(lowercase(name)), fmt::format("{} has the unknown field {}", row.id, name));
      }
      expect(!contains(text, "node {node} "), row.id + ": a command needs {nodeNames}");
    }
  }
}

BOOST_AUTO_TEST_CASE(no_fix_names_a_pod_that_the_facts_rule_out) {
  const rules::Facts withoutOperator{
      {{"stack", "other"}, {"driver", "host"}, {"toolkit", "host"}, {"root", "read-only"}}};
  for (const auto& row : failureModel().failures) {
    if (!row.containers.empty()) continue;
    std::string line;
    for (const auto& fragment : row.text) line += fragment.pieces.front() + " ";
    for (const auto& possible : readClues(failureModel(), {{"log", line, "", true}}, withoutOperator).causes) {
      for (const auto* wrong : {"delete the toolkit", "delete its toolkit", "delete its driver pod",
                                "log of nvidia-driver-ctr", "dkms", "config.toml on"})
        expect(!contains(possible.fix, wrong), fmt::format("{} says: {}", row.id, possible.fix));
    }
  }
}

BOOST_AUTO_TEST_CASE(rows_are_foreseen_only_by_rules) {
  for (const auto& row : failureModel().failures) {
    for (const auto& rule : row.foreseenBy)
      expect(rules::findRule(rules::allRules(), rule) != nullptr, rule + " is no rule");
  }
}

BOOST_AUTO_TEST_CASE(operands_name_only_operands) {
  const auto& model = failureModel();
  Strings named;
  for (const auto& operand : model.operands) {
    std::ranges::copy(operand.after, std::back_inserter(named));
    if (!operand.partOf.empty()) named.push_back(operand.partOf);
  }
  for (const auto& container : model.containers) {
    std::ranges::copy(container.operands, std::back_inserter(named));
    for (const auto& step : container.waitsFor) named.push_back(step.substr(0, step.find('/')));
    expect(!container.onlyWaits || !container.waitsFor.empty(), container.name + " waits for nothing");
  }
  for (const auto& [mode, chain] : model.chains) std::ranges::copy(chain, std::back_inserter(named));
  for (const auto& change : model.changes) named.push_back(change.manager);
  for (const auto& name : named) expect(model.operand(name) != nullptr, name + " is no operand");
}

BOOST_AUTO_TEST_CASE(the_quoted_line_is_the_error) {
  expectEqual(quotedError("starting\nlevel=error msg=first\nlevel=error msg=second\nShutting Down"),
              "level=error msg=first");
  expectEqual(quotedError("cannot find an optional thing\nF0101 10:00:00 main.go:1] odd\nexiting"),
              "F0101 10:00:00 main.go:1] odd");
  expectEqual(quotedError("Error: survived\n" + join(Strings(30, "working"), "\n") + "\nError: fatal this time"),
              "Error: fatal this time");
  expectEqual(quotedError("Could not locate an optional library\nall is well"), "");
}

BOOST_AUTO_TEST_CASE(a_healthy_log_shows_no_failure) {
  const Scenario scenario(Json::object());
  const Json logs = yamlFile(projectFile("tests/cases/healthy-logs.yaml"));
  for (const auto& [container, log] : View(logs).entries()) {
    const std::string text = View(log).text();
    expect(!readClues(failureModel(), {{"log", text, container, true}}, {}).firm, container + " is read as failing");
    for (const auto& pasted : {text, "```\n" + text + "```\n"}) {
      bundle::Digest digest(rules::builtInFailureModel());
      digest.feed(pasted);
      for (const auto& finding : explainTexts(scenario.environment(), {digest.finish(container)}).findings)
        expect(false, container + ": " + finding.message);
    }
  }
}

BOOST_AUTO_TEST_CASE(a_digest_keeps_an_error_from_the_middle_under_its_number) {
  bundle::Digest digest(rules::builtInFailureModel());
  const std::string filler = join(Strings(1000, std::string(999, 'x')), "\n") + "\n";
  for (const auto& piece : {filler, std::string("it fai"), std::string("led here\n"), filler}) digest.feed(piece);
  const auto kept = digest.finish("log");
  const auto lines = rules::linesOf(kept.text);
  const auto at = static_cast<std::size_t>(std::ranges::find(lines, "it failed here") - lines.begin());
  expectEqual(kept.lineNumbers.at(at), 1001);
  expectEqual(kept.lineNumbers.back(), 2001);
  expect(digest.lossy() && kept.text.size() < filler.size() / 2, "most of it is left out");
}

BOOST_AUTO_TEST_CASE(logged_credentials_are_hidden) {
  expectEqual(hideSecrets("Authorization: Bearer eyJhbGciOi.x-1 failed"), "Authorization: Bearer *** failed");
  expectEqual(hideSecrets("\"Basic dXNlcjpwYXNzd29yZA==\""), "\"Basic ***\"");
  expectEqual(hideSecrets("Basic authentication failed"), "Basic authentication failed");
}

// So the list of what a snapshot may show cannot fall behind the rules.
BOOST_AUTO_TEST_CASE(withholding_changes_no_verdict) {
  for (const auto& [rule, cases] : View(ruleCases()).entries()) {
    // It reads the form of free text, which must not be shown.
    if (rule == "field-invalid") continue;
    for (const auto& [title, given] : View(cases).entries()) {
      const Scenario scenario(copyOf(given));
      if (rules::groupOf(View(scenario.object())["apiVersion"].str()) != "nvidia.com") continue;
      Json withheld = scenario.object();
      rules::withhold(stockConfiguration().catalog, withheld);
      if (!contains(dump(withheld), kWithheld)) continue;
      const Json before = faultsOf(scenario.judge(scenario.object()));
      expectEqual(faultsOf(scenario.judge(withheld)), before, fmt::format("{}, {}", rule, title));
    }
  }
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace preflight::tests
