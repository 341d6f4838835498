#include "sources/gitops/staging.hpp"

#include "sources/gitops/relevance.hpp"

namespace preflight::gitops {

Staging::Staging(const Case& staged, const rules::Environment& environment, Json values, const Version& release)
    : case_(staged),
      cluster_(environment.cluster),
      environment_{.configuration = environment.configuration,
                   .cluster = cluster_,
                   .now = environment.now,
                   .images = environment.images,
                   .release = release} {
  for (const Manifest* manifest : staged.manifests) {
    const View object = manifest->object.view();
    add(object, rules::subjectOf(object), {manifest});
    for (const auto& [path, spec] : foreignPodSpecs(object)) {
      Json& standIn = standIns_.emplace_back(nested(kStandInPath, copyOf(spec)));
      standIn.update({{"apiVersion", "apps/v1"}, {"kind", "Deployment"}, {"metadata", copyOf(object["metadata"])}});
      add(standIn, rules::subjectOf(standIn), {manifest, path});
    }
  }
  if (staged.install == nullptr) return;

  const rules::Configuration& configuration = environment.configuration;
  if (staged.maker != Case::Maker::Nobody) cluster_.supposeInstallIn(staged.install->ns);
  if (staged.maker == Case::Maker::Model)
    rendering_ =
        render(rules::Chart(configuration.catalog, release), values, staged.install->ns, configuration.parseYaml);
  const auto& made = staged.maker == Case::Maker::Model ? rendering_.objects : staged.madeByHelm;
  for (std::size_t index = 0; index < made.size(); ++index) {
    const auto kind = rules::kindOf(made[index]);
    if (kind && kind != rules::Kind::Pod && kind != rules::Kind::Node) cluster_.suppose(*kind, made[index]);
    add(made[index], rules::subjectOf(made[index]),
        {nullptr, index < rendering_.origins.size() ? rendering_.origins[index] : ""});
  }
  subject_ = {{"kind", "Values"},
              {"values", std::move(values)},
              {"numbersAsWritten", staged.install->values.numbersAsWritten()},
              {"modelled", staged.maker == Case::Maker::Model},
              {"rendered", staged.maker == Case::Maker::Nobody ? !documents_.empty() : !made.empty()}};
  add(subject_, rules::Subject::HelmValues, {});
}

void Staging::add(View object, rules::Subject subject, Origin origin) {
  if (subject == rules::Subject::None) return;
  documents_.push_back({object, subject});
  origins_.push_back(std::move(origin));
}

std::string Staging::keyOf(std::size_t document, const rules::Finding& finding) const {
  const auto& [object, subject] = documents_[document];
  const auto& [manifest, path] = origins_[document];
  if (subject == rules::Subject::HelmValues) return finding.path;
  if (case_.install == nullptr || (manifest != nullptr && case_.maker != Case::Maker::Nobody)) return {};
  if (manifest == nullptr && !path.empty()) return fmt::format("{}.{}", path, finding.path);
  if (finding.path == "metadata") return {};
  const rules::Context context(environment_, object, subject);
  return context.madeByChart()
             ? rules::Chart(context.catalog(), context.release().version).keyOf(finding.object.kind, finding.path)
             : "";
}

}  // namespace preflight::gitops
