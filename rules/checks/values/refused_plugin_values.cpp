#include "rules/checks/values/refused_plugin_values.hpp"

#include "rules/install/install.hpp"
#include "rules/predict/plugin_setup.hpp"

namespace preflight::rules {

void findRefusedPluginValues(const Context& context, Findings& findings) {
  const Install& install = context.install();
  if (!context.judgesPluginChart() || install.source != Install::Source::Model) return;
  const Chart chart(*install.chart, install.release);
  const View values = install.values;
  const auto refuse = [&](const std::string& key, std::string_view how, std::string advice) {
    findings.push_back(
        {.severity = errorIf(install.release == chart.version() && !chart.isGuessed()),
         .path = key,
         .subject = key,
         .message = fmt::format("Helm would stop: chart v{} does not render {}", chart.version().str(), how),
         .advice = std::move(advice)});
  };

  if (isSet(values["namespace"]))
    refuse("namespace", "with a value named namespace", "remove it, and give the release that namespace instead");
  const bool overridden = isSet(values["namespaceOverride"]) && chart.version() < Version(0, 15);
  if (install.ns == "default" && !overridden && !isSet(values["allowDefaultNamespace"]))
    refuse("allowDefaultNamespace", "in the namespace default",
           "install it in another namespace, or set allowDefaultNamespace=true");
  if (values["deviceListStrategy"].isArray() && chart.version() >= Version(0, 16, 2))
    refuse("deviceListStrategy", "with a list as deviceListStrategy",
           "write the strategies as one text, with commas between");

  const View map = values.at("config.map");
  if (map.empty()) return;
  if (isSet(values.at("config.name")))
    refuse("config.name", "with both config.name and config.map",
           "remove config.name to use the configs in config.map");
  for (const auto& [key, text] : map.entries()) {
    if (!text.isString())
      refuse("config.map." + key, fmt::format("unless config.map.{} is one string", clip(key)),
             "give the config's text as a block, after a |");
  }
  PluginSetup setup{.defaultEntry = values.at("config.default").text()};
  const View given = values.at("config.fallbackStrategies");
  for (const View fallback : (given.present() ? given : chart.defaultOf("config.fallbackStrategies")).items())
    setup.fallbacks.push_back(fallback.text());
  if (setup.entryFor("", map).empty() && !has(setup.fallbacks, "empty"))
    refuse("config.default", "while nothing says which entry of config.map is the default",
           fmt::format("set config.default to one of them, such as {}",
                       clip(map.entries().empty() ? "" : map.entries().front().first)));
}

}  // namespace preflight::rules
