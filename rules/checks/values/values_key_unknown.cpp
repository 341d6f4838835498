
#include "rules/base/path.hpp"
#include "rules/install/install.hpp"

namespace preflight::rules {
namespace {

class KeyReview {
 public:
  KeyReview(const Context& context, Findings& findings)
      : context_(context), findings_(findings), chart_(*context.install().chart, context.release().version) {}

  void walk(View map, const std::string& parent) {
    const auto declared = context_.catalog().chartKeys.find(parent);
    for (const auto& [name, value] : map.entries()) {
      const auto key = parent.empty() ? name : fmt::format("{}.{}", parent, name);
      if (findings_.size() >= kMostFindingsPerCheck) return;
      if (!contains(name, ".") && chart_.reads(key)) {
        if (!chart_.readsWhole(key)) walk(value, key);
      } else if (declared == context_.catalog().chartKeys.end() || !has(declared->second, name)) {
        judge(parent, name, key, value);
      }
    }
  }

 private:
  std::vector<Version> releasesReading(std::string_view key) const {
    std::vector<Version> releases = chart_.model().releases;
    std::erase_if(releases, [&](const Version& release) { return !Chart(chart_.model(), release).reads(key); });
    return releases;
  }

  // Empty values, and those copied from this or an earlier release's values.yaml, ask for nothing.
  bool asksForNothing(const std::string& key, View value) const {
    const auto isDefault = [&](const Version& release) {
      const View stock = Chart(chart_.model(), release).defaultOf(key);
      return stock.present() && stock == value && (release <= chart_.version() || !isSet(value));
    };
    if (value.isObject()) {
      return std::ranges::all_of(
          value.entries(), [&](const auto& entry) { return asksForNothing(key + "." + entry.first, entry.second); });
    }
    return (!isSet(value) && !value.isBoolean() && !value.isNumber()) ||
           std::ranges::any_of(chart_.model().releases, isDefault);
  }

  std::string replacementOf(const std::string& key, const std::string& name) const {
    if (contains(name, ".") && chart_.reads(key)) return "nest it as YAML maps; only --set splits a key at its dots";
    // People bring the operator's values to the plugin's own chart.
    if (const auto top = key.substr(key.find('.') + 1); chart_.model().ofPlugin)
      return top != key && chart_.reads(top) ? fmt::format("use {} instead", clip(top)) : "";
    for (const auto& row : context_.catalog().movedKeys) {
      if (!matchesGlob(key, row.glob)) continue;
      const auto instead = replaceAll(row.instead, "{last}", name);
      if (instead.empty() || chart_.reads(instead))
        return row.fix.empty() ? fmt::format("use {} instead", clip(instead)) : row.fix;
    }
    // People copy a ClusterPolicy's own field names, a few of which the chart spells otherwise.
    const auto behind = chart_.keyOf("ClusterPolicy", "spec." + key);
    return behind.empty() || behind == key ? "" : fmt::format("use {} instead", clip(behind));
  }

  // Whether the chart would read the value, or a part of it, under this key.
  bool fits(const std::string& key, View value) const {
    const auto isRead = [&](const View::Member& entry) { return chart_.reads(joinPath(key, entry.first)); };
    return chart_.reads(key) && (value.entries().empty() || std::ranges::any_of(value.entries(), isRead));
  }

  // The one section further down that has a key of this very name; else empty.
  std::string placeFurtherDown(const std::string& parent, const std::string& name, View value) const {
    Strings places;
    for (const auto& section : chart_.keysUnder(parent)) {
      const auto key = joinPath(joinPath(parent, section), name);
      if (!chart_.readsWhole(joinPath(parent, section)) && fits(key, value)) places.push_back(key);
    }
    return places.size() == 1 ? places.front() : "";
  }

  void judge(const std::string& parent, const std::string& name, const std::string& key, View value) {
    if (View(context_.install().otherKeysRead).at(key).present()) return;
    const Release& release = context_.release();
    const auto readers = contains(name, ".") ? std::vector<Version>() : releasesReading(key);
    const auto place = readers.empty() ? placeFurtherDown(parent, name, value) : "";
    auto meant = readers.empty() && place.empty() ? nearMiss(name, chart_.keysUnder(parent)) : std::nullopt;
    if (meant && !fits(joinPath(parent, *meant), value)) meant.reset();
    std::string fix = meant ? "" : replacementOf(key, name);
    if (fix.empty() && !place.empty()) fix = "move it to " + place;
    if (meant && release.version >= chart_.version()) {
      fix = fmt::format("rename it to {}{}{}", parent, parent.empty() ? "" : ".", *meant);
    } else if (!release.known || release.version < chart_.version() || asksForNothing(key, value)) {
      return;
    }
    // A key that resembles nothing may be newer than the catalog, or beside a rendered chart an umbrella chart's.
    const bool mayBeForeign =
        release.stated > chart_.version() || (parent.empty() && context_.install().source != Install::Source::Model);
    const bool misplaced = !place.empty() && context_.install().source == Install::Source::Model;
    if (readers.empty() && mayBeForeign && !meant && !misplaced && (fix.empty() || parent.empty())) return;

    if (fix.empty() && !readers.empty() && readers.back() > chart_.version())
      fix = fmt::format("install chart v{} or later, which reads it, or remove it",
                        std::ranges::upper_bound(readers, chart_.version())->str());
    findings_.push_back({
        .path = key,
        .blames = Finding::Blames::Key,
        .subject = key,
        .message = fmt::format("{} {} {}{}, and Helm says nothing about it; the default would stay in force",
                               release.known ? "chart v" + chart_.version().str() : "the chart",
                               chart_.isGuessed() && readers.empty() && !meant ? "is not known to read" : "never reads",
                               clip(key),
                               !readers.empty() && readers.back() < chart_.version()
                                   ? fmt::format(" (v{} was the last to)", readers.back().str())
                                   : ""),
        .advice = !fix.empty()     ? fix
                  : parent.empty() ? "remove it; helm show values lists the keys that the chart takes"
                                   : fmt::format("remove it; {} takes {}", parent, join(chart_.keysUnder(parent))),
    });
  }

  const Context& context_;
  Findings& findings_;
  Chart chart_;
};

void findConfigsNotCreated(const Context& context, Findings& findings) {
  const Chart chart(*context.install().chart, context.release().version);
  for (const auto& [section, settings] : View(context.install().values).entries()) {
    const std::string key = section + ".config";
    // Whoever writes create: false has meant it.
    if (settings.at("config.data").empty() || settings.at("config.create").present() ||
        !chart.makesConfigMapIf(key + ".create") || isUnknown(context.install().unknown, key + ".create") ||
        isSet(chart.defaultOf(key + ".create")))
      continue;
    findings.push_back({.path = key + ".data",
                        .subject = key,
                        .message = fmt::format(
                            "the chart reads {0}.data only if {0}.create is true, so this config has no effect", key),
                        .advice = fmt::format("set {0}.create=true, and give {0}.name a value", key)});
  }
}

void findUnreadValues(const Context& context, Findings& findings) {
  const Install& install = context.install();
  if (!install.mayReadAnyKey) KeyReview(context, findings).walk(install.values, "");
  const auto home = clip(install.umbrellaKey);
  for (const auto& key : install.misplacedKeys) {
    findings.push_back({
        .path = key,
        .blames = Finding::Blames::UmbrellaKey,
        .subject = key,
        .message =
            fmt::format("in this umbrella chart the values of the dependency stand under {}, so nothing reads {}, and "
                        "Helm says nothing about it",
                        home, key),
        .advice =
            (matchesAnyGlob(lowercase(key), {"*operator", "nvidia*plugin"}) || nearMiss(key, {install.umbrellaKey})
                 ? "rename it to "
                 : "move it under ") +
            home,
    });
  }
}

}  // namespace

Rule valuesKeyUnknown() {
  return {
      .id = "values-key-unknown",
      .summary = "The chart never reads a Helm value",
      .severity = "warning",
      .details =
          "The key is misspelt, belongs to another release, or was never the chart's. That leaves no trace in the "
          "rendered chart, so this runs only where the values are given. While the release is unknown, only "
          "misspellings are "
          "found.",
      .symptoms = {"driver.enable=false has no effect", "devicePlugin.nodeSelector has no effect"},
      .fix = "Use the key that the finding names.",
      .checks = {{{Subject::HelmValues}, findUnreadValues}, {{Subject::HelmValues}, findConfigsNotCreated}},
  };
}

}  // namespace preflight::rules
