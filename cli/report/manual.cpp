#include "cli/report/manual.hpp"

#include "rules/diagnosis/findings.hpp"
#include "rules/remedy/wording.hpp"

namespace preflight::report {
namespace {

std::string generatedNotice(std::string_view page) {
  return fmt::format("<!-- Made by `gpu-preflight rules --page {}`. Run scripts/render-docs to renew it. -->\n\n",
                     page);
}

std::string tableCell(std::string text) {
  return replaceAll(std::move(text), "|", "\\|");
}

std::string failureText(const rules::KnownFailure& failure) {
  Strings parts;
  for (const auto& any : failure.text) parts.push_back(fmt::format("`{}`", join(any.pieces, "` or `")));
  return join(parts, " with ") + (failure.containers.empty() ? "" : ", in " + join(failure.containers, " or "));
}

std::string causeText(const rules::Cause& cause) {
  Strings fixes;
  if (!cause.fix.empty()) fixes.push_back(cause.fix);
  if (!cause.everywhere.empty())
    fixes.push_back(cause.everywhere +
                    (cause.restarts.empty() ? "" : ", which restarts the " + cause.restarts + " on every node"));
  if (const auto edits = rules::editsOf(cause); !edits.empty()) fixes.push_back(rules::describeEdits(edits));
  const auto condition = rules::conditionOf(cause);
  return rules::withPlainWords(fmt::format("{}{} ({}): {}.", cause.text, condition.empty() ? "" : ", if " + condition,
                                           toString(cause.confidence), join(fixes, "; or ")));
}

}  // namespace

std::string explainRule(const rules::Rule& rule) {
  constexpr std::array<std::string_view, 9> subjectNames{"",
                                                         "ClusterPolicy",
                                                         "NVIDIADriver",
                                                         "GPUCluster",
                                                         "operator Pods",
                                                         "device plugin DaemonSets",
                                                         "GPU workloads",
                                                         "Helm values",
                                                         "the running stack"};
  std::set<rules::Subject> subjects;
  std::set<rules::Kind> kinds;
  for (const auto& check : rule.checks) {
    subjects.insert(check.subjects.begin(), check.subjects.end());
    kinds.insert(check.required.begin(), check.required.end());
    kinds.insert(check.partialWithout.begin(), check.partialWithout.end());
    kinds.insert(check.optional.begin(), check.optional.end());
  }
  Strings judged;
  Strings read;
  for (const auto subject : subjects) judged.emplace_back(subjectNames.at(static_cast<std::size_t>(subject)));
  for (const auto kind : kinds) read.emplace_back(rules::infoOf(kind).plural);

  std::string text = fmt::format("{}. {}\n\n- Severity: {}\n- Judges: {}\n- Cluster state: {}\n", rule.summary,
                                 rule.details, rule.severity, join(judged), read.empty() ? "none needed" : join(read));
  for (const auto& symptom : rule.symptoms) text += fmt::format("- Uncaught, it shows as: `{}`\n", symptom);
  return text + fmt::format("- Fix: {}\n", rule.fix);
}

std::string rulesPage() {
  std::string page = "# Rules\n\n" + generatedNotice("rules") +
                     "An error means that the object cannot work as written; anything less is a warning. [How a "
                     "verdict is reached](verdicts.md) covers\n"
                     "targets, repairs and waivers.\n\n| Rule | Finds |\n|---|---|\n";
  for (const auto& rule : rules::allRules()) page += fmt::format("| [{0}](#{0}) | {1} |\n", rule.id, rule.summary);
  for (const auto& rule : rules::allRules()) page += fmt::format("\n## {}\n\n{}", rule.id, explainRule(rule));
  return page;
}

std::string troubleshootingPage(const rules::Catalog& catalog) {
  std::string page =
      "# Troubleshooting by error text\n\n" + generatedNotice("troubleshooting") +
      "Run `gpu-preflight audit`, or `explain` on the text, first: they pick the cause and fill in the real names "
      "([more](audit.md)).\n\n"
      "## In a pod's status, events or log\n\nCase does not matter. Each cause has its confidence and its fix. Causes "
      "are "
      "reasoned from source code and public reports, which\n`rules/data/failures/` names; none was reproduced on a "
      "GPU.\n\n";
  for (const auto& failure : catalog.failureModel().failures) {
    page += fmt::format("- {}\n", failureText(failure));
    for (const auto& cause : failure.causes) page += fmt::format("  - {}\n", causeText(cause));
  }
  page += "\n## Symptoms that a rule explains\n\n| Symptom | Rule |\n|---|---|\n";
  for (const auto& rule : rules::allRules()) {
    for (const auto& symptom : rule.symptoms)
      page += fmt::format("| `{0}` | [{1}](rules.md#{1}) |\n", tableCell(symptom), rule.id);
  }
  return page;
}

}  // namespace preflight::report
