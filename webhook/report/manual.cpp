#include "webhook/report/manual.hpp"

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
  for (const auto& words : failure.text) parts.push_back(fmt::format("`{}`", join(split(words, '|'), "` or `")));
  return join(parts, " with ") + (failure.container.empty() ? "" : fmt::format(", in {}", failure.container));
}

}  // namespace

std::string explainRule(const rules::Rule& rule) {
  constexpr std::array<std::string_view, 8> subjectNames{"",
                                                         "ClusterPolicy",
                                                         "NVIDIADriver",
                                                         "GPUCluster",
                                                         "operator Pods",
                                                         "GPU workloads",
                                                         "Helm values",
                                                         "the running stack"};
  std::set<rules::Subject> subjects;
  std::set<rules::Kind> kinds;
  for (const auto& check : rule.checks) {
    subjects.insert(check.subjects.begin(), check.subjects.end());
    kinds.insert(check.needs.begin(), check.needs.end());
    kinds.insert(check.consults.begin(), check.consults.end());
    kinds.insert(check.welcomes.begin(), check.welcomes.end());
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
      "Run `gpu-preflight audit` first: it finds the first broken link and fills in the real names "
      "([more](audit.md)).\n\n"
      "## In a pod's status, events or log\n\nCase does not matter, and the first row that matches counts.\n\n"
      "| Text | Likely cause | Confidence | What to do |\n|---|---|---|---|\n";
  for (const auto& failure : catalog.failures) {
    std::string fix = failure.everywhere.empty() ? failure.fix
                                                 : fmt::format("{}; or {}, which restarts the {} on every node",
                                                               failure.fix, failure.everywhere, failure.restarts);
    for (const auto& [field, word] :
         {std::pair{"{namespace}", "NAMESPACE"},
          {"{pods}", "PODS"},
          {"{node}", "the node"},
          {"{image}", "the image"},
          {"{socket}", "SOCKET"},
          {"{driverOff}", "label the node nvidia.com/gpu.deploy.driver=false"},
          {"{stackOff}",
           "label the node nvidia.com/gpu.deploy.driver=false and nvidia.com/gpu.deploy.container-toolkit=false"}}) {
      fix = replaceAll(std::move(fix), field, word);
    }
    const std::string_view driver =
        !failure.hostDriver ? "" : (*failure.hostDriver ? ", with the host's driver" : ", with the operator's driver");
    page += fmt::format("| {}{} | {} | {} | {} |\n", failureText(failure), driver, tableCell(failure.cause),
                        toString(failure.confidence), tableCell(fix));
  }
  page += "\n## Symptoms that a rule explains\n\n| Symptom | Rule |\n|---|---|\n";
  for (const auto& rule : rules::allRules()) {
    for (const auto& symptom : rule.symptoms)
      page += fmt::format("| `{0}` | [{1}](rules.md#{1}) |\n", tableCell(symptom), rule.id);
  }
  return page;
}

}  // namespace preflight::report
