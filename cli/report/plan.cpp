#include "cli/report/plan.hpp"

#include "sources/manifest/yaml.hpp"

namespace preflight::report {
namespace {

class PlanWriter {
 public:
  explicit PlanWriter(const rules::Plan& plan) : plan_(plan) {}

  std::string write(const Report& report) {
    const rules::PlanStep& last = plan_.steps.back();
    if (plan_.from.empty()) {
      comment(last.fails
                  ? fmt::format("No values suffice for GPU Operator {} on this cluster.", last.chartVersion)
                  : fmt::format("Helm values for GPU Operator {}. Save them as {}.", last.chartVersion, last.file));
    } else {
      comment(fmt::format("GPU Operator {} to {}, in {}.", plan_.from, last.chartVersion,
                          counted(plan_.steps.size(), "step")));
    }
    list("Assumed:", plan_.assumptions, "- ");
    std::set<std::string> unjudged;
    for (const auto& [reason, ids] : skippedByReason(report)) unjudged.insert(ids.begin(), ids.end());
    if (!unjudged.empty())
      comment(fmt::format("{} could not run in full; --output json says which, and why.",
                          counted(unjudged.size(), "rule")));
    for (const auto& note : notesOf(report)) comment(fmt::format("Note: {}.", note.describe()));
    if (!report.catalogWarning.empty()) comment(fmt::format("Note: {}.", report.catalogWarning));
    for (std::size_t index = 0; index < plan_.steps.size(); ++index) writeStep(plan_.steps[index], index + 1);
    return std::move(text_);
  }

 private:
  void comment(std::string_view line, std::string_view indent = "") {
    text_ += fmt::format("{}# {}\n", indent, inert(line));
  }

  void list(std::string_view heading, const Strings& items, std::string_view mark) {
    if (!items.empty()) comment(heading);
    for (const auto& item : items) comment(fmt::format("  {}{}", mark, item));
  }

  void writeStep(const rules::PlanStep& step, std::size_t number) {
    if (!plan_.from.empty()) {
      text_ += step.fails ? "\n" : "---\n";
      comment(fmt::format("Step {}: {}. {}", number, step.chartVersion,
                          step.fails ? "No values suffice, so the plan ends here."
                                     : fmt::format("Save this document as {}.", step.file)));
    }
    list("Notes:", step.notes, "- ");
    Strings left;
    for (const auto& finding : step.findings)
      left.push_back(fmt::format("{}[{}] {}", toString(finding.severity), finding.rule, finding.message));
    list("Findings:", left, "- ");
    if (step.fails) return;
    list("Run:", step.commands, "");
    if (step.values.empty()) text_ += step.keepsOwnValues ? "{}\n" : "# The chart's defaults suffice.\n{}\n";
    writeValues(step, step.values, "", "");
  }

  void writeValues(const rules::PlanStep& step, View values, const std::string& prefix, const std::string& indent) {
    for (const auto& [name, value] : values.entries()) {
      const auto reason = step.reasons.find(prefix + name);
      const bool opens = reason == step.reasons.end() && value.isObject() && !value.empty();
      if (!opens) comment(reason != step.reasons.end() ? reason->second : "yours", indent);
      const std::string yaml = manifest::toYaml(Json{{name, opens ? Json(0) : copyOf(value)}});
      if (opens) {
        text_ += indent + yaml.substr(0, yaml.rfind(' ')) + "\n";
        writeValues(step, value, prefix + name + ".", indent + "  ");
        continue;
      }
      for (const auto line : rules::linesOf(yaml)) text_ += fmt::format("{}{}\n", line.empty() ? "" : indent, line);
    }
  }

  const rules::Plan& plan_;
  std::string text_;
};

Json reportOf(const Report& report) {
  return Json::parse(asJson(report));
}

}  // namespace

std::string planAsValues(const rules::Plan& plan, const Report& report) {
  return PlanWriter(plan).write(report);
}

std::string planAsJson(const rules::Plan& plan, const Report& report) {
  Json document = reportOf(report);
  for (const auto& step : plan.steps) {
    Report ofStep;
    for (const auto& finding : step.findings) ofStep.entries.push_back({finding});
    document["steps"].push_back({{"chartVersion", step.chartVersion},
                                 {"values", step.fails ? Json() : step.values},
                                 {"reasons", step.reasons},
                                 {"file", step.file},
                                 {"commands", step.commands},
                                 {"notes", step.notes},
                                 {"restartsDrivers", step.restartsDrivers},
                                 {"findings", reportOf(ofStep)["findings"]}});
  }
  document["chartVersion"] = plan.steps.back().chartVersion;
  document["values"] = document["steps"].back()["values"];
  document["assumptions"] = plan.assumptions;
  if (!plan.from.empty()) document["runningVersion"] = plan.from;
  return prettyJson(document);
}

}  // namespace preflight::report
