#include "rules/predict/config_faults.hpp"

#include "rules/install/install.hpp"
#include "rules/predict/config_maps.hpp"

namespace preflight::rules {
namespace {

std::string_view firstDocumentOf(std::string_view text) {
  return text.substr(0, text.find("\n---", text.find(':')));
}

}  // namespace

Json parsedConfig(const Context& context, std::string_view text) {
  try {
    return context.configuration().parseYaml ? context.configuration().parseYaml(firstDocumentOf(text)) : Json();
  } catch (const std::runtime_error&) {
    return nullptr;
  }
}

Findings judgeConfig(const Context& context, const ConfigEntry& entry,
                     const std::function<ConfigFaults(View)>& faultsOf) {
  const View text = configMapData(context, entry.configMap)[entry.key];
  if (!text.isString() || !context.configuration().parseYaml) return {};
  if (contains(text.str(), "${") || contains(text.str(), "{{")) {
    context.noteBlindSpot(fmt::format("entry {} of a ConfigMap holds a placeholder", clip(entry.key)),
                          Skipped::Gap::Evidence);
    return {};
  }
  ConfigFaults faults;
  try {
    faults = faultsOf(context.configuration().parseYaml(firstDocumentOf(text.str())));
  } catch (const std::runtime_error& error) {
    faults = {
        {.what = fmt::format("the YAML does not parse ({})", error.what()), .fix = "correct the YAML on that line"}};
  }
  std::ranges::stable_partition(faults, &ConfigFault::refused);
  faults.resize(std::min(faults.size(), kMostFindingsPerCheck));

  const std::string name(entry.configMap);
  const bool inValues = context.judgesPluginChart() && !View(context.install().values).at("config.map").empty();
  Findings findings;
  for (auto& [path, what, fix, refused] : faults) {
    findings.push_back({
        .severity = errorIf(refused),
        .path = std::string(entry.path),
        .subject = fmt::format("{} {}", entry.key, path),
        .message = fmt::format("in entry {} of {}, {}; {} would {}", clip(entry.key),
                               inValues ? "config.map" : "ConfigMap " + clip(name), what, entry.program,
                               refused ? entry.consequence : "ignore that setting without an error"),
        .advice = std::move(fix),
        .inConfig = ConfigPlace{context.operatorNamespace(), name, std::string(entry.key), std::move(path)},
    });
  }
  return findings;
}

}  // namespace preflight::rules
