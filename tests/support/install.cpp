#include "tests/support/install.hpp"

#include "rules/chart/render.hpp"

namespace preflight::tests {

Install::Install(View given, const Json& values) {
  const rules::Configuration& configuration = stockConfiguration();
  const rules::Chart chart(configuration.catalog, Version::parse(given["release"].str()));
  auto rendering = rules::render(chart, values, "gpu-operator", yaml);
  objects = std::move(rendering.objects);
  renders = rendering.refusals.empty();

  rules::StateBuilder builder = clusterOf(given);
  if (given["runs"].present()) stored = rules::render(chart, given["runs"], "gpu-operator", yaml).objects;
  for (const auto& object : stored) builder.put(*rules::kindOf(object), object);
  std::vector<rules::Document> documents;
  for (const auto& made : objects) {
    builder.plan(*rules::kindOf(made), made);
    if (rules::subjectOf(made) != rules::Subject::None) documents.push_back({made, rules::subjectOf(made)});
  }
  const Json subject = {{"kind", "Values"}, {"values", values}, {"modelled", true}, {"rendered", renders}};
  documents.push_back({subject, rules::Subject::HelmValues});

  const auto cluster = builder.snapshot();
  auto judgement = rules::judgeTogether(
      documents, {.configuration = configuration, .cluster = *cluster, .now = fixedNow(), .release = chart.version()});
  for (auto& some : judgement.findings) std::ranges::move(some, std::back_inserter(findings));
  offered = std::move(judgement.merged.values);
}

}  // namespace preflight::tests
