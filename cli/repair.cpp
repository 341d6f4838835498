#include "cli/repair.hpp"

namespace preflight::cli {

std::vector<gitops::Placed> Repairs::repair(gitops::Manifest& manifest, const rules::Environment& environment) {
  std::vector<gitops::Placed> repairs;
  const manifest::Object* read = manifest.read;
  const View object = manifest.object.view();
  if (read == nullptr || !manifest.unknowns.empty() || rules::subjectOf(object) == rules::Subject::None) return repairs;
  for (auto& finding : rules::judge({object, rules::subjectOf(object)}, environment, {.repairsOnly = true})) {
    if (finding.patch.empty()) continue;
    const gitops::SourceLocation location = manifest.object.at(finding.path).location();
    manifest.object = gitops::SourcedValue(
        repository_.keep({copyOf(manifest.object.view()).patch(finding.patch)}).value, manifest.object.writers());
    for (Json operation : finding.patch) {
      operation["path"] = read->pointer + View(operation)["path"].text();
      patches_[read->source][read->document].push_back(std::move(operation));
    }
    repairs.push_back({std::move(finding), location, &manifest});
  }
  return repairs;
}

void Repairs::write() {
  const bool several = repository_.files().size() > 1;
  std::string output;
  for (const auto& file : repository_.files()) {
    if (file.fault) continue;
    const std::string text = manifest::rewrite(file.source, patches_[&file.source], several);
    output += several ? text : file.source.encode(text);
  }
  writeStdout(output);
}

}  // namespace preflight::cli
