#include "cli/reporter.hpp"

#include "cli/setup.hpp"
#include "rules/base/secrets.hpp"
#include "sources/gitops/paste.hpp"
#include "sources/gitops/relevance.hpp"

namespace preflight::cli {
namespace {

report::Location locationOf(const gitops::SourceLocation& location, const Strings& secrets) {
  if (location.file == nullptr) return {};
  const manifest::Position position = location.position.line > 0 ? location.position : manifest::Position{1, 1};
  return location.secret ? report::Location{location.file->source.name, position.line, position.column}
                         : locate(location.file->source, position, secrets);
}

// "a, b and 3 more".
std::string someOf(const Strings& names, std::size_t most) {
  const auto shown = join(std::span(names).first(std::min(most, names.size())));
  return names.size() > most ? fmt::format("{} and {} more", shown, names.size() - most) : shown;
}

}  // namespace

void Reporter::note(std::string_view text) {
  report_.notes.insert({hideSecrets(text, secrets_)});
}

void Reporter::addInstall(const gitops::Install& install, const gitops::Outcome& outcome) {
  report::Install summary{.name = install.label,
                          .location = locationOf(install.location, secrets_),
                          .version = install.version.release.known() ? "v" + outcome.release.str() : "",
                          .ns = install.ns,
                          .remarks = install.remarks,
                          .merged = outcome.merged};
  const auto whose = install.label.empty() ? "" : fmt::format("in {}, ", install.label);
  if (summary.version.empty()) {
    note(fmt::format("{}the chart's version is unknown, so only what is wrong in every release is reported: {}", whose,
                     install.version.remark));
  } else if (!install.version.remark.empty()) {
    summary.remarks.insert(summary.remarks.begin(), install.version.remark);
  }
  std::map<std::string, Strings> unknown;
  for (const auto& one : install.values.unknowns())
    unknown[one.reason].push_back(one.key.empty() ? "every value that nothing later sets" : clip(one.key));
  for (const auto& one : install.patched) {
    if (!has(unknown[one.reason], one.field)) unknown[one.reason].push_back(clip(one.field));
  }
  for (const auto& [reason, keys] : unknown) {
    note(fmt::format("{}{} is unknown, and not judged: {}", whose, someOf(keys, 12), reason));
    for (const auto& key : keys)
      summary.unknown.emplace_back(key.starts_with("every ") ? "" : key, hideSecrets(reason, secrets_));
  }
  if (install.label.empty()) return;
  for (auto& [location, overrides, yaml] : pastesOf(outcome.merged.values, install.values)) {
    report::Paste& paste = summary.pastes.emplace_back(report::Paste{location.describe(), {}, std::move(yaml)});
    for (const auto& other : overrides) paste.overrides.push_back(other.file != nullptr ? other.describe() : "--set");
  }
  report_.checked.push_back({.kind = "Values", .name = install.label});
  report_.installs.push_back(std::move(summary));
}

void Reporter::add(const gitops::Case& judged, gitops::Outcome outcome) {
  ++units_;
  const gitops::Install* install = judged.install;
  secrets_ = install != nullptr ? secretsIn(install->values.ofRelease()) : Strings();
  if (install != nullptr && judged.maker != gitops::Case::Maker::Nobody) addInstall(*install, outcome);
  for (const gitops::Manifest* manifest : judged.manifests) {
    const View object = manifest->object.view();
    if (!counted_.insert(manifest).second || !gitops::isPolicyKind(object["kind"].str())) continue;
    for (const auto& unknown : manifest->unknowns)
      note(fmt::format("{} of {} is unknown, and not judged: {}", clip(unknown.key),
                       rules::ObjectName::of(object).describe(), unknown.reason));
  }
  for (auto& [finding, location, manifest, key] : outcome.findings) {
    // Overlays share their base's faults, and one that may be any unit's must be every unit's.
    auto& [unit, count] = seen_[join(
        std::array{location.describe(), finding.rule, finding.object.describe(), finding.path, finding.message}, "\n")];
    const auto contested = found_.contested.find(manifest);
    if (std::exchange(unit, units_) != units_) ++count;
    if (count != (contested != found_.contested.end() ? contested->second : 1)) continue;
    report_.entries.push_back(
        {std::move(finding), locationOf(location, manifest != nullptr ? secretsIn(manifest->object.view()) : secrets_),
         install != nullptr && manifest == nullptr ? install->label : ""});
  }
  std::ranges::move(outcome.checked, std::back_inserter(report_.checked));
  std::ranges::move(outcome.waived, std::back_inserter(report_.waived));
  report_.skipped.merge(outcome.skipped);
  for (const auto& text : outcome.notes) note(text);
  if (outcome.merged.values.empty()) return;
  if (install == nullptr || install->label.empty()) {
    const auto policy = std::ranges::find_if(
        judged.manifests, [](const auto* manifest) { return gitops::isPolicyKind(manifest->object["kind"].str()); });
    report_.policyFixes.emplace_back(policy != judged.manifests.end() ? (*policy)->object.location().describe() : "",
                                     outcome.merged);
  }
  merged_.push_back(std::move(outcome.merged));
}

void Reporter::addRepair(gitops::Placed repair) {
  report_.repairs.push_back(
      {std::move(repair.finding), locationOf(repair.location, secretsIn(repair.manifest->object.view()))});
}

void Reporter::finish() {
  if (merged_.size() == 1) report_.merged = std::move(merged_.front());
  if (units_ == 1) report_.policyFixes.clear();
  for (const auto& text : found_.unjudged) note(text);
  for (const auto& text : found_.faults) note(text);
  for (const auto& fault : found_.passedOver) report_.passedOver.push_back(hideSecrets(fault));
  if (const auto count = found_.passedOver.size(); count > 0) {
    Strings names;
    for (const auto& fault : found_.passedOver) names.push_back(fault.substr(0, fault.find(": ")));
    note(fmt::format("passed over {} that {} not parse and {} not concern the operator: {}", counted(count, "file"),
                     count == 1 ? "does" : "do", count == 1 ? "does" : "do", someOf(names, 3)));
  }
  report_.incomplete = !found_.faults.empty();
  std::ranges::stable_partition(report_.entries, [](const auto& entry) { return entry.finding.isError(); });
}

}  // namespace preflight::cli
