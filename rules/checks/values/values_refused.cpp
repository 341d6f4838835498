#include "rules/checks/values/refused_plugin_values.hpp"
#include "rules/install/install.hpp"

namespace preflight::rules {
namespace {

std::string describe(const ValueTest& test, View value) {
  const bool on = test.wants == ValueTest::Wants::Set || test.wants == ValueTest::Wants::True;
  if (value.isString() && on) return fmt::format("{} is set (to Helm, any text is true)", test.key);
  return fmt::format("{} is {}", test.key, on ? "true" : (value.isBoolean() ? "false" : "empty"));
}

void explainCombination(const Refusal& refusal, const ValueLookup& valueOf, Finding& finding) {
  Strings conditions;
  for (const auto& test : refusal.tests) conditions.push_back(describe(test, valueOf(test.key)));
  finding.subject = join(conditions, " and ");
  finding.message += "while " + finding.subject;
  finding.advice = "change one of those values";
  // A value that is lacking is supplied. Turning off what needs it would discard what the user has asked for.
  for (const auto& test : refusal.tests) {
    const View value = valueOf(test.key);
    if (value.isBoolean() || isSet(value)) continue;
    finding.advice = fmt::format("give {} a value", test.key);
    if (test.key.ends_with(".config.name"))
      finding.candidates = {
          {.edits = {setValue(test.key, lowercase(test.key.substr(0, test.key.find('.'))) + "-config")}}};
    return;
  }
  // Turning on what is lacking comes before turning off what was asked for.
  for (const bool on : {true, false}) {
    for (const auto& test : std::vector(refusal.tests.rbegin(), refusal.tests.rend())) {
      const View value = valueOf(test.key);
      const bool isSwitch = value.isBoolean() || value.str() == "false";
      if (isSwitch && isSet(value) != on) finding.candidates.push_back({.edits = {setValue(test.key, on)}});
    }
  }
}

void findRefusals(const Context& context, Findings& findings) {
  const Install& install = context.install();
  if (const auto& failure = install.failure)
    findings.push_back({.severity = failure->severity, .message = failure->message, .advice = failure->fix});
  if (install.source != Install::Source::Model) return;
  const Chart chart(*install.chart, context.release().version);
  const View values = install.values;
  const ValueLookup valueOf = [&](std::string_view key) {
    return values.at(key).present() ? values.at(key) : chart.defaultOf(key);
  };
  for (const auto& refusal : install.refusals) {
    const View value = values.at(refusal.key);
    Finding& finding = findings.emplace_back(Finding{
        // A release that the model lacks may have dropped the check.
        .severity =
            errorIf(context.release().stated == chart.version() || refusal.cause != Refusal::Cause::Combination),
        .path = refusal.key,
        .subject = refusal.key,
        .message = fmt::format("Helm would stop: chart v{} does not render ", chart.version().str())});
    switch (refusal.cause) {
      case Refusal::Cause::Combination:
        explainCombination(refusal, valueOf, finding);
        break;
      case Refusal::Cause::NotSection:
        finding.message +=
            value.present()
                ? fmt::format("with a {} as {}, where it looks for further keys", value.typeName(), refusal.key)
                : fmt::format("with nothing under {}, which deletes that section's defaults (nil pointer)",
                              refusal.key);
        finding.advice = fmt::format("remove {}, or put settings under it", refusal.key);
        if (!value.present()) finding.candidates = {{.edits = {setValue(refusal.key, Json::object())}}};
        if (value.isBoolean() && chart.reads(refusal.key + ".enabled"))
          finding.candidates = {{.edits = {setValue(refusal.key + ".enabled", value.flag())}}};
        break;
      case Refusal::Cause::NotSwitch:
        finding.message +=
            fmt::format("with a {} as {}, which it compares with a boolean", value.typeName(), refusal.key);
        finding.advice = "write it as true or false, without quotes";
        if (isOneOf(value.str(), {"true", "false"}))
          finding.candidates = {{.edits = {setValue(refusal.key, value.str() == "true")}}};
        break;
      case Refusal::Cause::NotText:
        finding.message += fmt::format("unless {} is one string", refusal.key);
        finding.advice = "give the file's text as a block, after a |";
        break;
      case Refusal::Cause::NotList:
        finding.message += fmt::format("unless {} is a list", refusal.key);
        finding.advice = "write it as a YAML list";
        break;
      case Refusal::Cause::NotYaml:
        finding.message += fmt::format("valid YAML, because it prints {} as it stands", refusal.key);
        finding.advice = "correct its type, or take out the characters that mean something in YAML";
        break;
    }
    if (finding.isError() && chart.isGuessed() && install.releaseKnown)
      finding.demote("the templates of this chart were not seen, and are taken to be an earlier one's");
  }
}

// The chart renders these, and then the API server refuses them.
void findRefusedConfigMaps(const Context& context, Findings& findings) {
  const Install& install = context.install();
  if (install.source != Install::Source::Model || !install.refusals.empty()) return;
  const Chart chart(*install.chart, context.release().version);
  for (const auto& [section, settings] : View(install.values).entries()) {
    const std::string key = section + ".config";
    const View config = settings["config"];
    if (!isSet(config["create"]) || !chart.makesConfigMapIf(key + ".create") || config["data"].empty()) continue;
    const Severity severity = errorIf(!chart.isGuessed());
    if (!isUnknown(install.unknown, key + ".name") &&
        !isSet(config["name"].present() ? config["name"] : chart.defaultOf(key + ".name")))
      findings.push_back(
          {.severity = severity,
           .path = key + ".create",
           .subject = key + ".name",
           .message = fmt::format(
               "the install would fail: the chart makes a ConfigMap without a name, as {}.name is empty", key),
           .candidates = {{.edits = {setValue(key + ".name", lowercase(section) + "-config")}}},
           .advice = fmt::format("give {}.name a value", key)});
    for (const auto& [entry, text] : config["data"].entries()) {
      if (text.isString() || !text.present()) continue;
      findings.push_back(
          {.severity = severity,
           .path = fmt::format("{}.data.{}", key, clip(entry)),
           .subject = entry,
           .message = fmt::format("the install would fail: the entry {} of {}.data is no text, which a ConfigMap needs",
                                  clip(entry), key),
           .advice = "give the file's text as a block, after a |"});
    }
  }
}

}  // namespace

Rule valuesRefused() {
  return {
      .id = "values-refused",
      .summary = "The chart does not render with these values, or makes a ConfigMap that cannot be stored",
      .severity =
          "error; a warning for a chart whose templates were not seen, and for one of the chart's own checks in a "
          "release that the catalog lacks",
      .details =
          "Covers the chart's own checks, a section left empty, and a value of a type that a template cannot take. It "
          "runs on an install, or on values without manifests; the other rules then wait until the chart renders.",
      .symptoms = {"nil pointer evaluating interface {}.enabled", "incompatible types for comparison",
                   "execution error at (gpu-operator/templates/validations.yaml"},
      .fix = "Change one of the values that the finding names.",
      .checks = {{{Subject::HelmValues}, findRefusals},
                 {{Subject::HelmValues}, findRefusedConfigMaps},
                 {{Subject::HelmValues}, findRefusedPluginValues}},
  };
}

}  // namespace preflight::rules
