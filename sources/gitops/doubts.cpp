#include "sources/gitops/doubts.hpp"

namespace preflight::gitops {
namespace {

constexpr std::string_view kStandIn = "not-known";
// Each costs a judgement. Beyond this many, the install counts as unknown altogether.
constexpr std::size_t kMostVariedKeys = 64;

void eraseAt(Json& values, const Json::json_pointer& pointer) {
  if (values.contains(pointer) && values[pointer.parent_pointer()].is_object())
    values[pointer.parent_pointer()].erase(pointer.back());
}

bool overlaps(std::string_view path, std::string_view unknown) {
  return unknown.empty() || isWithinPath(path, unknown) ||
         (!path.empty() && isWithinPath(unknown, path) && !contains(unknown.substr(path.size()), "["));
}

bool isLike(const rules::Finding& other, const rules::Finding& finding) {
  return other.rule == finding.rule && other.path == finding.path && other.object == finding.object &&
         other.severity >= finding.severity;
}

bool showsPlaceholder(const rules::Finding& finding) {
  return contains(finding.message, kStandIn) || contains(finding.message, "${") || contains(finding.message, "{{");
}

}  // namespace

Json valuesToJudge(const Install& install, const rules::Chart& chart) {
  Json values = install.values.ofChart().isObject() ? copyOf(install.values.ofChart()) : Json::object();
  const Json defaults = install.values.unknowns().empty() ? Json() : chart.defaults();
  for (const auto& unknown : install.values.unknowns()) {
    // In a list it stays as written, because a fix repeats the list.
    const Json::json_pointer pointer(unknown.pointer);
    if (pointer.empty() || contains(unknown.key, "[") || !values.contains(pointer) || !values[pointer].is_string())
      continue;
    const View stock = View(defaults).at(unknown.key);
    values[pointer] = kStandIn;
    if (stock.present() && (!stock.isString() || !stock.str().empty())) eraseAt(values, pointer);
  }
  return values;
}

Doubts::Doubts(const Case& judged, const Staging& staging, const rules::Environment& environment)
    : case_(judged), staging_(staging), environment_(environment) {
  const Install* install = judged.maker != Case::Maker::Nobody ? judged.install : nullptr;
  const bool open = install != nullptr && (!install->values.unknowns().empty() || !install->patched.empty() ||
                                           !install->version.release.known());
  for (std::size_t index = 0; index < staging.documents().size(); ++index) {
    const auto& [object, subject] = staging.documents()[index];
    const Manifest* manifest = staging.originOf(index).manifest;
    if (!open && (manifest == nullptr || manifest->unknowns.empty())) continue;
    for (auto& finding : rules::evaluate(object, subject, staging.environment(), {})) {
      Suspect& suspect = suspects_.emplace_back(Suspect{index, std::move(finding)});
      suspect.key = staging.keyOf(index, suspect.finding);
      suspect.unknown = unknownBehind(suspect);
      if (manifest != nullptr) varyManifest(suspect);
    }
  }
  if (!open || !staging.environment().release.known()) return;

  const Version& release = staging.environment().release;
  const rules::Catalog& catalog = environment.configuration.catalog;
  const rules::Chart chart(catalog, release);
  if (judged.maker == Case::Maker::Helm) {
    const auto modelled = findingsWith(copyOf(staging.values()), release).value_or(rules::Findings());
    for (auto& suspect : suspects_)
      suspect.unmodelled =
          std::ranges::none_of(modelled, [&](const auto& found) { return isLike(found, suspect.finding); });
  }
  std::set<std::string> keys;
  for (const auto& unknown : install->values.unknowns()) keys.insert(unknown.key);
  for (const auto& patched : install->patched) keys.insert(chart.keyOf(patched.kind, patched.field));
  for (const auto& key : keys.size() <= kMostVariedKeys ? keys : std::set<std::string>()) varyKey(key);
  for (auto& suspect : suspects_) {
    if (keys.size() > kMostVariedKeys && suspect.unknown.empty()) suspect.unknown = "many values";
  }
  for (const auto& other : install->version.release.known() ? std::vector<Version>() : catalog.distinctReleases) {
    if (rules::Chart(catalog, other).version() <= other) vary(copyOf(staging.values()), other, "the chart's version");
  }
  // Whoever writes an image's version means to run it, but the registry may be among what is hidden.
  for (const std::string key : {"driver.repository", "toolkit.repository"}) {
    Json values = copyOf(staging.values());
    slotAt(values, key) = "registry.example/mirror";
    if (install->values.unknownAt(key) != nullptr) vary(std::move(values), release, key, true);
  }
}

std::string Doubts::unknownBehind(const Suspect& suspect) const {
  const rules::Finding& finding = suspect.finding;
  const auto subject = staging_.documents()[suspect.document].subject;
  if (const Manifest* manifest = staging_.originOf(suspect.document).manifest) {
    for (const auto& unknown : manifest->unknowns) {
      if (overlaps(finding.path, unknown.key) || showsPlaceholder(finding)) return unknown.key;
    }
    const bool blind = case_.install != nullptr && case_.install->values.unknownAt("") != nullptr;
    return blind && subject == rules::Subject::Workload ? "the operator's settings" : "";
  }
  const Install& install = *case_.install;
  // A key that the chart never reads is wrong, whatever its value.
  if (finding.rule == "values-key-unknown") return {};
  for (const auto& patched : subject != rules::Subject::HelmValues ? install.patched : std::vector<PatchedField>()) {
    if (isOneOf(patched.kind, {"", finding.object.kind}) && overlaps(finding.path, patched.field)) return patched.field;
  }
  if (!suspect.key.empty() && install.values.unknownAt(suspect.key) != nullptr) return suspect.key;
  return showsPlaceholder(finding) && !install.values.unknowns().empty() ? install.values.unknowns().front().key : "";
}

void Doubts::varyManifest(Suspect& suspect) const {
  const auto& [object, subject] = staging_.documents()[suspect.document];
  for (const auto& unknown : staging_.originOf(suspect.document).manifest->unknowns) {
    if (!suspect.unknown.empty() || !unknown.key.ends_with("nabled") || contains(unknown.key, "[")) continue;
    // A switch that is no boolean has been read as off.
    Json other = copyOf(object);
    slotAt(other, unknown.key) = true;
    if (std::ranges::none_of(rules::evaluate(other, subject, staging_.environment(), {}),
                             [&](const auto& found) { return isLike(found, suspect.finding); }))
      suspect.unknown = unknown.key;
  }
}

void Doubts::varyKey(const std::string& key) {
  if (key.empty() || contains(key, "[")) return;
  const Version& release = staging_.environment().release;
  const Json defaults = rules::Chart(environment_.configuration.catalog, release).defaults();
  for (const auto& varied : {key, key + ".enabled"}) {
    const View given = staging_.values().at(varied);
    const View now = given.present() ? given : View(defaults).at(varied);
    const bool settled =
        varied != key && case_.install->values.unknownAt(varied) == nullptr && case_.install->patched.empty();
    if (settled || (!now.isBoolean() && !now.isString())) continue;
    Json values = copyOf(staging_.values());
    slotAt(values, varied) = now.isBoolean() ? Json(!now.flag()) : Json(now.str() == kStandIn ? "" : kStandIn);
    vary(std::move(values), release, varied);
  }
}

std::optional<rules::Findings> Doubts::findingsWith(Json values, const Version& release) const {
  const Case modelled{case_.install, case_.manifests};
  const Staging other(modelled, environment_, std::move(values), release);
  if (!other.rendering().refusals.empty() && staging_.rendering().refusals.empty()) return std::nullopt;
  rules::Findings findings;
  for (const auto& [object, subject] : other.documents())
    std::ranges::move(rules::evaluate(object, subject, other.environment(), {}), std::back_inserter(findings));
  return findings;
}

void Doubts::vary(Json values, const Version& release, const std::string& unknown, bool onlyDemotes) {
  const auto stands = [](const Suspect& suspect) { return suspect.unknown.empty() && !suspect.unmodelled; };
  const auto findings =
      std::ranges::any_of(suspects_, stands) ? findingsWith(std::move(values), release) : std::nullopt;
  if (!findings) return;
  for (auto& suspect : suspects_) {
    if (!stands(suspect) ||
        std::ranges::any_of(*findings, [&](const auto& found) { return isLike(found, suspect.finding); }))
      continue;
    suspect.unknown = unknown;
    suspect.onlyDemoted = onlyDemotes && suspect.finding.isError();
  }
}

void Doubts::amend(rules::Findings& findings) const {
  const Install* install = case_.maker != Case::Maker::Nobody ? case_.install : nullptr;
  std::erase_if(findings, [&](rules::Finding& finding) {
    if (install != nullptr && finding.rule == "values-key-unknown")
      return install->copied || View(case_.chartDefaults).at(finding.path).present() ||
             has(split(install->dependency["condition"].str(), ','),
                 fmt::format("{}.{}", install->values.prefix(), finding.path));
    // Such a fix would replace a list that is not known.
    std::erase_if(finding.candidates, [&](const rules::Candidate& candidate) {
      const auto blind = std::ranges::find_if(candidate.edits, [&](const rules::Edit& edit) {
        return edit.type != rules::Edit::Type::Set && install != nullptr &&
               install->values.unknownAt(edit.key) != nullptr;
      });
      if (blind != candidate.edits.end() && finding.advice.empty())
        finding.advice = fmt::format("change {} where it is set", blind->key);
      return blind != candidate.edits.end();
    });
    const auto doubt = std::ranges::find_if(suspects_, [&](const Suspect& suspect) {
      return !suspect.unknown.empty() && suspect.finding.sameFaultAs(finding) && suspect.finding.path == finding.path &&
             suspect.finding.object == finding.object;
    });
    if (doubt == suspects_.end()) return false;
    if (doubt->onlyDemoted && finding.isError()) finding.demote(fmt::format("{} is unknown", doubt->unknown));
    return !doubt->onlyDemoted;
  });
  rules::sortErrorsFirst(findings);
}

std::set<rules::Skipped> Doubts::skipped() const {
  std::set<rules::Skipped> skipped;
  for (const auto& suspect : suspects_) {
    if (!suspect.unknown.empty() && !suspect.onlyDemoted)
      skipped.insert({suspect.finding.rule, fmt::format("the files do not tell {}", clip(suspect.unknown))});
  }
  return skipped;
}

}  // namespace preflight::gitops
