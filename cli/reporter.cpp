#include "cli/reporter.hpp"

#include "cli/setup.hpp"
#include "rules/base/secrets.hpp"
#include "sources/gitops/paste.hpp"
#include "sources/gitops/relevance.hpp"
#include "sources/manifest/yaml.hpp"

namespace preflight::cli {
namespace {

report::Location locationOf(const gitops::SourceLocation& location, const Strings& secrets) {
  if (location.file == nullptr) return {};
  const manifest::Position position = location.position.line > 0 ? location.position : manifest::Position{1, 1};
  return location.secret || location.file->holdsSecrets
             ? report::Location{location.file->source.name, position.line, position.column}
             : locate(location.file->source, position, secrets);
}

// A default of the chart is public, and stands in our own sentences too.
void addSecrets(const Strings& found, const rules::ChartModel& chart, Strings& secrets) {
  for (const auto& secret : withoutPlainWords(found)) {
    if (std::ranges::none_of(chart.defaults,
                             [&](const rules::ChartDefault& row) { return View(row.value).str() == secret; }))
      std::ranges::move(spellingsOf(secret), std::back_inserter(secrets));
  }
}

}  // namespace

void Reporter::skip(rules::Skipped record) {
  record.reason = hideSecrets(record.reason, withoutPlainWords(secrets_));
  report_.skipped.insert(std::move(record));
}

void Reporter::addInstall(const gitops::FoundInstall& found, const rules::Install& install,
                          const rules::MergedValues& merged) {
  const bool ofFlags = found.label.empty();
  report::Install summary{.name = ofFlags ? "the Helm values" : found.label,
                          .location = locationOf(ofFlags ? found.values.locationOf("") : found.location, secrets_),
                          .version = install.releaseKnown ? "v" + install.release.str() : "",
                          .ns = install.ns,
                          .remarks = found.remarks,
                          .merged = merged};
  const auto skipPart = [&](std::string_view what) {
    skip(skippedAt(found.location, gitops::Gap::Part,
                   fmt::format("{}{}", ofFlags ? "" : fmt::format("in {}, ", found.label), what)));
  };
  if (!install.releaseKnown) {
    skipPart("the chart's version is unknown, so only what is wrong in every release is reported: " +
             found.version.remark);
  } else if (!found.version.remark.empty()) {
    summary.remarks.insert(summary.remarks.begin(), found.version.remark);
  }
  if (install.source == rules::Install::Source::Model && rules::Chart(*install.chart, install.release).isGuessed()) {
    summary.remarks.emplace_back(
        "the templates of this chart were not seen, so it is rendered with an earlier one's and its own defaults; "
        "--chart renders the real one");
  }
  std::map<std::string, Strings> keysByReason;
  for (const auto& value : install.unknown) keysByReason[value.reason].push_back(clip(value.key));
  for (const auto& patched : install.patched) addOnce(keysByReason[patched.reason], clip(patched.field));
  for (auto& [reason, keys] : keysByReason) {
    for (const auto& key : keys) summary.unknown.emplace_back(key, hideSecrets(reason, secrets_));
    std::ranges::replace(keys, std::string(), std::string("every value that no later file sets"));
    skipPart(fmt::format("{} is unknown, and not judged: {}", report::someOf(keys, 12), reason));
  }
  // Terraform's output is not where people write their values.
  const bool generated = found.location.file != nullptr && found.location.file->holdsSecrets;
  if (generated && !merged.values.empty()) summary.pastes.push_back({.yaml = manifest::toYaml(merged.values)});
  for (auto& [location, overrides, yaml] :
       pastesOf(ofFlags || generated ? View() : View(merged.values), found.values)) {
    report::Paste& paste = summary.pastes.emplace_back(report::Paste{location.describe(), {}, std::move(yaml)});
    for (const auto& other : overrides) paste.overrides.push_back(other.file != nullptr ? other.describe() : "--set");
  }
  if (!ofFlags) report_.checked.push_back({.kind = "Values", .name = found.label});
  report_.installs.push_back(std::move(summary));
}

void Reporter::addPolicy(const gitops::Manifest& manifest) {
  const auto name = rules::ObjectName::of(manifest.object.view());
  const gitops::SourceLocation location = manifest.object.location();
  report_.policies.push_back({name, locationOf(location, {})});
  for (const auto& unknown : manifest.unknowns)
    skip(skippedAt(
        location, gitops::Gap::Part,
        fmt::format("{} of {} is unknown, and not judged: {}", clip(unknown.key), name.describe(), unknown.reason)));
}

void Reporter::add(const gitops::Unit& unit, const std::optional<rules::Install>& install, gitops::Outcome outcome) {
  ++units_;
  const std::string label = unit.install ? unit.install->label : "";
  secrets_ = unit.install ? secretsIn(unit.install->values.ofRelease()) : Strings();
  if (install) addSecrets(unit.install->values.secrets(), *install->chart, fromSecrets_);
  if (install && install->source != rules::Install::Source::Manifests)
    addInstall(*unit.install, *install, outcome.merged);
  for (const gitops::Manifest* manifest : unit.manifests) {
    const View object = manifest->object.view();
    const bool installs = (gitops::isPolicyKind(object["kind"].str()) && rules::kindOf(object)) ||
                          rules::subjectOf(object) == rules::Subject::DevicePlugin;
    if (installs && counted_.insert(manifest).second) addPolicy(*manifest);
  }
  for (auto& [finding, location, manifest, key] : outcome.findings) {
    // Overlays share their base's faults, and one that may be any unit's must be every unit's.
    auto& [lastUnit, count] = seen_[join(
        std::array{location.describe(), finding.rule, finding.object.describe(), finding.path, finding.message}, "\n")];
    const auto contested = found_.contested.find(manifest);
    if (std::exchange(lastUnit, units_) != units_) ++count;
    if (count != (contested != found_.contested.end() ? contested->second : 1)) continue;
    report_.entries.push_back(
        {std::move(finding), locationOf(location, manifest != nullptr ? secretsIn(manifest->object.view()) : secrets_),
         manifest == nullptr ? label : ""});
  }
  for (auto& change : outcome.changes) {
    if (found_.units.size() > 1 && !label.empty()) change.effect += fmt::format(" It comes from {}.", label);
    // Overlays that differ only in a ConfigMap make the same changes.
    if (!has(*report_.changes, change)) report_.changes->push_back(std::move(change));
  }
  std::ranges::move(outcome.checked, std::back_inserter(report_.checked));
  std::ranges::move(outcome.waived, std::back_inserter(report_.waived));
  for (const auto& record : outcome.skipped) skip(record);
  if (outcome.merged.values.empty()) return;
  if (label.empty()) {
    const auto policy = std::ranges::find_if(
        unit.manifests, [](const auto* manifest) { return gitops::isPolicyKind(manifest->object["kind"].str()); });
    report_.policyFixes.emplace_back(policy != unit.manifests.end() ? (*policy)->object.location().describe() : "",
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
  for (const auto& record : found_.skipped) skip(record);
  for (const auto& secret : found_.usedSecrets)
    std::ranges::move(spellingsOf(secret), std::back_inserter(fromSecrets_));
  redact(report_, withoutPlainWords(std::move(fromSecrets_)));
  std::ranges::stable_partition(report_.entries, [](const auto& entry) { return entry.finding.isError(); });
}

}  // namespace preflight::cli
