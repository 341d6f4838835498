#include "rules/predict/config_faults.hpp"

#include "rules/predict/config_maps.hpp"

namespace preflight::rules {

Findings judgeConfig(const Context& context, const ConfigEntry& entry,
                     const std::function<ConfigFaults(View)>& faultsOf) {
  const View text = configMapData(context, entry.field)[entry.key];
  if (!text.isString() || !context.configuration().parseYaml) return {};
  if (contains(text.str(), "${") || contains(text.str(), "{{")) {
    context.noteBlindSpot(fmt::format("entry {} of a ConfigMap holds a placeholder", clip(entry.key)),
                          Skipped::Gap::Evidence);
    return {};
  }
  // Both programs read only the first document.
  const auto first = text.str().substr(0, text.str().find("\n---", text.str().find(':')));
  ConfigFaults faults;
  try {
    faults = faultsOf(context.configuration().parseYaml(first));
  } catch (const std::runtime_error& error) {
    faults = {
        {.what = fmt::format("the YAML does not parse ({})", error.what()), .fix = "correct the YAML on that line"}};
  }
  std::ranges::stable_partition(faults, &ConfigFault::refused);
  faults.resize(std::min(faults.size(), kMostFindingsPerCheck));

  const auto name = context.policy().at(entry.field).text();
  Findings findings;
  for (auto& [path, what, fix, refused] : faults) {
    findings.push_back({
        .severity = errorIf(refused),
        .path = fmt::format("spec.{}", entry.field),
        .subject = fmt::format("{} {}", entry.key, path),
        .message = fmt::format("in entry {} of ConfigMap {}, {}; {} would {}", clip(entry.key), clip(name), what,
                               entry.program, refused ? entry.consequence : "ignore that setting without an error"),
        .advice = std::move(fix),
        .inConfig = ConfigPlace{context.operatorNamespace(), name, std::string(entry.key), std::move(path)},
    });
  }
  return findings;
}

}  // namespace preflight::rules
