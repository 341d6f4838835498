#include "tests/support/install.hpp"

#include "rules/chart/render.hpp"
#include "rules/install/judge.hpp"

namespace preflight::tests {

Install::Install(View given, const Json& values) {
  const rules::Configuration& configuration = stockConfiguration();
  const rules::Chart chart(configuration.catalog, Version::parse(given["release"].str()));

  rules::StateBuilder builder = clusterOf(given);
  if (given["runs"].present()) stored = rules::render(chart, given["runs"], "gpu-operator", yaml).objects;
  for (const auto& object : stored) builder.put(*rules::kindOf(object), object);
  const auto cluster = builder.snapshot();
  const auto judged = rules::judgeInstall(
      rules::Install{.chart = &chart.model(), .release = chart.version(), .ns = "gpu-operator", .values = values}, {},
      {configuration, *cluster, fixedNow()});
  objects = judged->renderedObjects();
  renders = judged->install()->refusals.empty();
  auto judgement = rules::proveFixes(*judged);
  for (auto& some : judgement.findings) std::ranges::move(some, std::back_inserter(findings));
  offered = std::move(judgement.merged.values);
}

}  // namespace preflight::tests
