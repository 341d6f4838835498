#include "rules/predict/config_faults.hpp"

namespace preflight::rules {
namespace {

// The first part of the value that the plugin does not take, if there is one.
std::optional<std::string> refusedPart(const PluginSetting& row, std::string_view value) {
  if (row.type == "switch") return isTrue(value) || isFalse(value) ? std::nullopt : std::optional<std::string>(value);
  for (const auto part : row.type == "texts" ? split(value, ',') : std::vector{value}) {
    if (!has(row.allowed, part)) return std::string(part);
  }
  return std::nullopt;
}

void findRefusedPluginVariables(const Context& context, Findings& findings) {
  if (context.subject() == Subject::ClusterPolicy &&
      (context.policy().at("devicePlugin.env").empty() || context.runsNowhere(kDevicePlugin)))
    return;
  const auto setup = PluginSetup::of(context);
  if (!setup) return;
  for (const auto& row : context.catalog().pluginSettings) {
    const View variable = row.variable.empty() ? View() : setup->env.named(row.variable);
    const auto value = variable["value"].text();
    // The kubelet fills in $(NAME).
    const auto refused = value.empty() || contains(value, "$(") || (row.plugin && !row.plugin->contains(setup->version))
                             ? std::nullopt
                             : refusedPart(row, value);
    if (!refused) continue;
    const auto variables = setup->env.items();
    const auto allowed = row.allowed.empty() ? "true or false" : join(row.allowed, " or ");
    Finding& finding = findings.emplace_back(Finding{
        .severity = Severity::Error,
        .path = fmt::format("{}[{}].value", setup->envPath, std::ranges::find(variables, variable) - variables.begin()),
        .subject = fmt::format("{}={}", row.variable, value),
        .message =
            fmt::format("the device plugin does not accept {}={}, so it would exit and the nodes would offer no GPUs",
                        row.variable, clip(value)),
        .advice = setup->ofOperator ? fmt::format("set {} in devicePlugin.env to {}", row.variable, allowed)
                                    : "change that value to " + allowed});
    if (!setup->ofOperator) continue;
    if (const auto meant = nearMiss(*refused, row.allowed); meant && *refused == value)
      finding.candidates = {{.edits = {setVariable("devicePlugin", row.variable, *meant)}}};
    if (row.setByOperator && !context.release().has(Trait::UserVariablesWin)) {
      finding.demote("this release of the operator may overwrite the variable");
    } else if (context.mayRunNowhere(kDevicePlugin)) {
      finding.demote("only some nodes run it, and the nodes are unknown");
    }
  }
}

}  // namespace

Rule pluginEnvInvalid() {
  return {
      .id = "plugin-env-invalid",
      .summary = "The device plugin would exit on the value of one of its variables",
      .severity = "error; a warning where the operator may overwrite the variable",
      .details = "The values that each release of the plugin takes are in rules/data/plugin-settings.json.",
      .symptoms = {"invalid --device-list-strategy option", "nvidia-device-plugin-daemonset CrashLoopBackOff"},
      .fix = "Give the variable one of the values that the finding lists.",
      .checks = {{{Subject::ClusterPolicy, Subject::DevicePlugin}, findRefusedPluginVariables, {}, {}, {Kind::Node}}},
  };
}

}  // namespace preflight::rules
