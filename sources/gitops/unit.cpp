#include "sources/gitops/unit.hpp"

#include "io/system/error.hpp"
#include "rules/base/path.hpp"
#include "rules/engine/waivers.hpp"
#include "rules/install/judge.hpp"
#include "rules/predict/config_maps.hpp"
#include "sources/gitops/relevance.hpp"

namespace preflight::gitops {
namespace {

// Where a pod spec of another kind stands while it is judged as a Deployment's.
constexpr std::string_view kStandInPath = "spec.template.spec";

// A unit's manifests as the rules take them, and the way back from each document.
struct ManifestDocuments {
  struct Origin {
    const Manifest* manifest = nullptr;
    // Of a pod spec within another kind, its path there.
    std::string path;
  };

  explicit ManifestDocuments(const Unit& unit) {
    for (const Manifest* manifest : unit.manifests) {
      const View object = manifest->object.view();
      add(object, {manifest});
      for (const auto& [path, spec] : foreignPodSpecs(object)) {
        Json& standIn = standIns.emplace_back(nested(kStandInPath, copyOf(spec)));
        standIn.update({{"apiVersion", "apps/v1"}, {"kind", "Deployment"}, {"metadata", copyOf(object["metadata"])}});
        add(standIn, {manifest, path});
      }
    }
  }

  void add(View object, Origin origin) {
    const auto subject = rules::subjectOf(object);
    if (subject == rules::Subject::None) return;
    for (auto field : origin.manifest->unknowns) {
      if (!origin.path.empty() && isWithinPath(field.key, origin.path)) {
        // Each step of the path is one step of the pointer.
        auto end = std::size_t{0};
        for (std::string_view rest = origin.path; !rest.empty() && end != std::string::npos;
             end = field.pointer.find('/', end + 1))
          takeStep(rest, Strings(), std::identity());
        field.key.replace(0, origin.path.size(), kStandInPath);
        field.pointer = end != std::string::npos ? "/spec/template/spec" + field.pointer.substr(end) : "";
      }
      manifests.unknown[origins.size()].push_back(std::move(field));
    }
    manifests.documents.push_back({object, subject});
    origins.push_back(std::move(origin));
  }

  rules::Manifests manifests;
  std::vector<Origin> origins;
  std::deque<Json> standIns;
};

// Of a list of variables, the rest of the path to the one that a finding is about. Empty if it is none of them.
std::string pathToVariable(View list, const rules::Finding& finding) {
  const auto isMeant = [&](View variable, std::string_view text) {
    return !variable["name"].str().empty() && contains(text, variable["name"].str());
  };
  const auto variables = list.items();
  auto meant = std::ranges::find_if(variables, [&](View variable) {
    return !finding.subject.empty() && variable["value"].text() == finding.subject;
  });
  for (const auto* text : {&finding.message, &finding.fix}) {
    if (meant == variables.end())
      meant = std::ranges::find_if(variables, [&](View variable) { return isMeant(variable, *text); });
  }
  return meant == variables.end() ? "" : fmt::format("[{}].value", meant - variables.begin());
}

// We do not know what the chart makes of its values, so the finding is a warning about the request alone.
Placed placeInOtherChart(rules::Finding finding, const Manifest& manifest) {
  const auto resource = finding.path.substr(std::min(finding.path.find("nvidia.com/"), finding.path.size()));
  const SourceLocation location = manifest.limits[resource].location();
  const auto name = rules::nameOf(manifest.object.view());
  finding.severity = rules::Severity::Warning;
  finding.object = {"Values", "", clip(name.empty() ? location.file->source.name : name, 253)};
  finding.path = joinPath("resources.limits", resource);
  finding.message = "if the chart gives this limit to a workload, " + finding.message;
  return {std::move(finding), location, &manifest};
}

Placed placeInManifest(rules::Finding finding, const ManifestDocuments::Origin& origin) {
  const SourcedValue& object = origin.manifest->object;
  if (!origin.path.empty()) {
    finding.object = rules::ObjectName::of(object.view());
    if (finding.path.starts_with(kStandInPath)) finding.path.replace(0, kStandInPath.size(), origin.path);
  }
  const auto rest = finding.path.ends_with(".env") ? pathToVariable(object.at(finding.path).view(), finding) : "";
  const SourceLocation location = object.at(finding.path + rest).location();
  return {std::move(finding), location, origin.manifest};
}

// The keys at the top of an umbrella chart's values that were meant for this dependency, and that nothing reads.
Strings misplacedKeysOf(const FoundInstall& found) {
  const auto plain = [](std::string_view key) {
    std::string letters = lowercase(key);
    std::erase_if(letters, [](char c) { return !isAlphanumeric(c); });
    return letters;
  };
  const Values& values = found.values;
  const std::string home = plain(values.prefix());
  Strings keys;
  for (const auto& [key, value] : values.ofRelease().entries()) {
    // Where the dependency has values, the chart's own templates may well read a key with a like name.
    const bool misspelt = !home.empty() && values.ofChart().empty() && value.isObject() &&
                          (plain(key).ends_with(home) || nearMiss(plain(key), {home}));
    if (!value.empty() && (has(found.deadKeys, key) || (misspelt && !has(found.dependencyKeys, key))))
      keys.push_back(key);
  }
  return keys;
}

Placed placeInValues(rules::Finding finding, const std::string& key, bool onValues, const FoundInstall& install) {
  using Blames = rules::Finding::Blames;
  const View own = install.values.ofChart().at(key.substr(0, key.find('[')));
  if (finding.isError() && install.stockValues.is_object() &&
      own == View(install.stockValues).at(key.substr(0, key.find('['))))
    finding.demote("this is the chart's own default, and whatever installs this copy may set another value");
  SourceLocation location =
      finding.blames == Blames::UmbrellaKey
          ? install.values.locationOfPath(key)
          : install.values.locationOf(key + (key.ends_with(".env") ? pathToVariable(own, finding) : ""));
  const bool needsOtherChart = !finding.remedies.empty() && !finding.remedies.front().chartVersion.empty();
  // A version that the values do not set is the chart's.
  const bool ofRelease = finding.blames == Blames::ChartVersion || finding.path == "metadata" ||
                         (!own.present() && (key.ends_with(".version") || needsOtherChart));
  if (ofRelease && install.location.file != nullptr) {
    location = install.versionLocation;
  } else if (finding.blames == Blames::Remediation) {
    location = install.uninstallOnFailure.value_or(location);
  } else if (key.empty() && install.location.file != nullptr && !onValues) {
    location = install.location;
  }
  if (location.file == nullptr) location = install.location;
  if (onValues) finding.object.name = location.file != nullptr ? clip(location.file->source.name, 253) : "--set";
  install.values.restore(finding.values);
  for (auto& remedy : finding.remedies) install.values.restore(remedy.values);
  return {std::move(finding), location, nullptr, key};
}

// Moves a finding to its line in the config, if that is among the unit's values or manifests.
void placeInConfig(Placed& placed, const Unit& unit) {
  if (!placed.finding.inConfig) return;
  const rules::ConfigPlace& place = *placed.finding.inConfig;
  const auto isTheMap = [&](View object) {
    return rules::kindOf(object) == rules::Kind::ConfigMap && rules::nameOf(object) == place.configMap;
  };
  for (const Manifest* manifest : unit.manifests) {
    const View object = manifest->object.view();
    if (!isTheMap(object) || !object["data"][place.entry].present() ||
        !isOneOf(rules::namespaceOf(object), {"", place.ns}))
      continue;
    const SourcedValue text = manifest->object["data"][place.entry];
    placed.location = locationInText(text.location(), text.str(), place.path);
  }
  if (!unit.install || !placed.key.ends_with("config.name")) return;
  const Values& values = unit.install->values;
  const auto placeIn = [&](View data, const std::string& key) {
    if (data[place.entry].present())
      placed.location =
          locationInText(values.locationOf(joinPath(key, place.entry)), data[place.entry].str(), place.path);
  };
  placeIn(values.ofChart().at("config.map"), "config.map");
  const std::string section = placed.key.substr(0, placed.key.rfind('.'));
  if (values.ofChart().at(section)["create"].flag()) placeIn(values.ofChart().at(section)["data"], section + ".data");
  const View extra = values.ofChart()["extraObjects"];
  for (std::size_t index = 0; index < extra.itemCount(); ++index) {
    if (isTheMap(extra.item(index))) placeIn(extra.item(index)["data"], fmt::format("extraObjects[{}].data", index));
  }
}

// A change may bring only a config, which the policy that runs will then load.
void judgeConfigsOfRunningPolicy(const Unit& unit, const rules::Environment& environment, rules::Scope scope,
                                 Outcome& outcome) {
  const View policy = environment.cluster.activePolicy();
  const rules::StoredObject* stored = environment.cluster.entry(rules::Kind::ClusterPolicy, "", rules::nameOf(policy));
  const auto isConfig = [](const Manifest* manifest) { return rules::holdsGpuSettings(manifest->object.view()); };
  if (unit.install || stored == nullptr || stored->planned || std::ranges::none_of(unit.manifests, isConfig)) return;
  const rules::Context context(environment, policy, rules::Subject::ClusterPolicy);
  for (const auto& [path, name] : rules::configMapsOf(context)) {
    const auto* map = environment.cluster.entry(rules::Kind::ConfigMap, context.operatorNamespace(), name);
    if (map != nullptr && map->planned) outcome.checked.push_back(rules::ObjectName::of(map->view()));
  }
  scope.only = {"sharing-config-invalid", "mig-config-invalid"};
  for (auto& finding : rules::judge({policy, rules::Subject::ClusterPolicy}, environment, scope)) {
    Placed placed{std::move(finding)};
    placeInConfig(placed, unit);
    if (placed.location.file != nullptr) outcome.findings.push_back(std::move(placed));
  }
}

}  // namespace

Version modelledRelease(const FoundInstall& found, const rules::Catalog& catalog) {
  const Version& newest = found.ofPlugin ? found.model(catalog).releases.back() : catalog.releases.back().version;
  const Version release = found.version.release.known() ? found.version.release : newest;
  const Version& oldest = found.model(catalog).releases.front();
  if (release >= oldest) return release;
  const auto cause = fmt::format(
      "the chart is built in only from v{}; give an older one with --chart, or pipe helm "
      "template into gpu-preflight check -",
      oldest.str());
  const SourceLocation& at = found.versionLocation;
  throw at.file != nullptr ? LimitError(at.file->source.name, at.line(), cause) : LimitError(cause);
}

rules::Install toInstall(const FoundInstall& found, const rules::Catalog& catalog, rules::Install::Source source) {
  const Values& values = found.values;
  rules::Install install{
      .chart = &found.model(catalog),
      .release = source == rules::Install::Source::Model ? modelledRelease(found, catalog) : found.version.release,
      .releaseKnown = found.version.release.known(),
      .ns = found.ns,
      .values = values.ofChart().isObject() ? copyOf(values.ofChart()) : Json::object(),
      .numbersAsWritten = values.numbersAsWritten(),
      .unknown = values.unknowns(),
      .patched = found.patched,
      .waived = found.waived,
      .secretKeys = values.secretKeys(),
      .source = source,
      .uninstallsOnFailure = found.uninstallOnFailure.has_value(),
      .mayReadAnyKey = found.copied,
      .umbrellaKey = values.prefix()};
  for (const auto condition : split(found.dependency["condition"].str(), ',')) {
    if (condition.starts_with(values.prefix() + "."))
      slotAt(install.otherKeysRead, condition.substr(values.prefix().size() + 1)) = true;
  }
  if (found.ofPlugin) install.waived.merge(rules::waiversIn(values.ofChart()["podAnnotations"]));
  install.misplacedKeys = misplacedKeysOf(found);
  replacePlaceholders(install);
  return install;
}

std::vector<Json> objectsOf(const FoundInstall& found, const rules::Configuration& configuration) {
  if (found.version.release.known() && found.version.release < found.model(configuration.catalog).releases.front())
    return {};
  const rules::Install install = toInstall(found, configuration.catalog);
  auto objects =
      rules::render({*install.chart, install.release}, install.values, install.ns, configuration.parseYaml).objects;
  // It may have any config.
  if (isUnknown(install.unknown, found.ofPlugin ? "config" : "devicePlugin.config"))
    objects.push_back(
        {{"apiVersion", "v1"}, {"kind", "ConfigMap"}, {"metadata", {{"name", "unknown"}}}, {"unread", true}});
  return objects;
}

Outcome judgeUnit(const Unit& unit, std::optional<rules::Install> install, const rules::Environment& environment,
                  rules::Scope scope) {
  Outcome outcome;
  scope.skipped = &outcome.skipped;
  scope.waived = &outcome.waived;
  const ManifestDocuments given(unit);
  const auto judged = judgeInstall(std::move(install), given.manifests, environment, scope);
  rules::Judgement judgement = proveFixes(*judged);

  for (std::size_t index = 0; index < judged->size(); ++index) {
    const auto [object, subject] = (*judged)[index];
    const auto* origin = index < given.origins.size() ? &given.origins[index] : nullptr;
    const bool onValues = subject == rules::Subject::HelmValues;
    if (!onValues)
      outcome.checked.push_back(rules::ObjectName::of(origin != nullptr ? origin->manifest->object.view() : object));
    if (subject == rules::Subject::ClusterPolicy && origin == nullptr) outcome.policy = copyOf(object);
    for (auto& finding : judgement.findings[index]) {
      if (origin != nullptr && origin->manifest->limits.present()) {
        if (finding.rule.starts_with("gpu-request-"))
          outcome.findings.push_back(placeInOtherChart(std::move(finding), *origin->manifest));
        continue;
      }
      const std::string key = judged->keyOf(index, finding.path);
      outcome.findings.push_back(origin != nullptr && key.empty()
                                     ? placeInManifest(std::move(finding), *origin)
                                     : placeInValues(std::move(finding), key, onValues, *unit.install));
      placeInConfig(outcome.findings.back(), unit);
    }
  }
  judgeConfigsOfRunningPolicy(unit, environment, scope, outcome);
  outcome.changes = rules::changesOf(*judged);
  outcome.merged = std::move(judgement.merged);
  if (unit.install) unit.install->values.restore(outcome.merged.values);
  return outcome;
}

}  // namespace preflight::gitops
