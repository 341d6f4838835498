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
  return rules::withPlainWords(fmt::format("{}{} ({} confidence). Fix: {}.", capitalised(cause.text),
                                           condition.empty() ? "" : ", if " + condition, toString(cause.confidence),
                                           join(fixes, "; or ")));
}

std::string sharedCausesPage(const rules::FailureModel& model) {
  std::string page = "# Causes that many errors share\n\n" + generatedNotice("troubleshooting/shared");
  for (const auto& [name, family] : model.families) {
    page += fmt::format("## {}\n\n{}.\n\n", name, family.title);
    for (const auto& cause : family.causes) page += fmt::format("- {}\n", causeText(cause));
    page += "\n";
  }
  return page.substr(0, page.size() - 1);
}

std::string troubleshootingIndex(const rules::FailureModel& model) {
  std::string page =
      "# Troubleshooting by error text\n\n" + generatedNotice("troubleshooting") +
      "Run `gpu-preflight audit`, or `explain` on the text, first. They pick the cause and fill in the real names "
      "([more](audit.md)).\n\n"
      "## In a pod's status, events or log\n\nEach page lists the lines of one component, and each line's causes with "
      "their confidence and their fix. The causes are reasoned from\n"
      "source code and public reports, which `rules/data/failures/` names. None was reproduced on a GPU.\n\n";
  for (const auto& [name, title] : model.topics) page += fmt::format("- [{}](troubleshooting/{}.md)\n", title, name);
  page +=
      "- [Causes that many errors share](troubleshooting/shared.md)\n\n## Symptoms that a rule explains\n\n| Symptom | "
      "Rule |\n|---|---|\n";
  for (const auto& rule : rules::allRules()) {
    for (const auto& symptom : rule.symptoms)
      page += fmt::format("| `{0}` | [{1}](rules.md#{1}) |\n", tableCell(symptom), rule.id);
  }
  return page;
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

std::string troubleshootingPage(const rules::Catalog& catalog, std::string_view topic) {
  const rules::FailureModel& model = catalog.failureModel();
  if (topic.empty()) return troubleshootingIndex(model);
  if (topic == "shared") return sharedCausesPage(model);
  std::string page;
  for (const auto& failure : model.failures) {
    if (failure.topic != topic) continue;
    if (page.empty())
      page = fmt::format("# {}\n\n{}", model.topics.at(failure.topic),
                         generatedNotice("troubleshooting/" + failure.topic));
    page += fmt::format("- {}\n", failureText(failure));
    Strings families;
    for (const auto& cause : failure.causes) {
      addOnce(families, cause.family);
      if (cause.family.empty()) page += fmt::format("  - {}\n", causeText(cause));
    }
    for (const auto& name : families)
      page += fmt::format("  - See also: [{}](shared.md#{}).\n", model.families.at(name).title, name);
  }
  return page;
}

}  // namespace preflight::report
