#include "rules/remedy/changes.hpp"

#include <fmt/format.h>
#include <span>

#include "rules/base/json.hpp"
#include "rules/base/path.hpp"
#include "rules/base/secrets.hpp"
#include "rules/cluster/installation.hpp"
#include "rules/cluster/withhold.hpp"
#include "rules/predict/components.hpp"
#include "rules/predict/driver.hpp"
#include "rules/predict/plugin_setup.hpp"
#include "rules/remedy/parts.hpp"

namespace preflight::rules {
namespace {

constexpr std::size_t kMostSettingsShown = 3;

// Each scalar under a field that says something, by its path. A variable is named as a key would be.
void addSettings(View value, const std::string& path, Settings& settings) {
  for (const auto& [key, member] : value.entries()) addSettings(member, joinPath(path, key), settings);
  if (path.ends_with(".env")) {
    for (const View variable : value.items())
      settings[joinPath(path, variable["name"].str())] = variable["value"].text();
  } else if (!value.isObject() && !value.empty() && !isOneOf(value.text(), {"false", "auto"}) &&
             (value.isArray() || !value.text().empty())) {
    settings[path] = value.isArray() ? dump(value) : value.text();
  }
}

// The Helm key behind a setting. A variable's is that of its list.
std::string_view keyBehind(std::string_view setting) {
  constexpr std::string_view list = ".env";
  return contains(setting, ".env.") ? setting.substr(0, setting.find(".env.") + list.size()) : setting;
}

std::string bulletinsOn(const Change& change, const Catalog& catalog) {
  const Version from = Version::parse(change.from);
  const Version to = Version::parse(change.to);
  std::string sentences;
  for (const auto& [id, component, affected, fixed] : catalog.bulletins) {
    if (component != change.component) continue;
    if (affected.contains(from) && fixed.contains(to))
      sentences += fmt::format(" The new version fixes NVIDIA's security bulletin {}.", id);
    if (affected.contains(to) && !affected.contains(from))
      sentences += fmt::format(" The new version lacks the fixes of NVIDIA's security bulletin {}.", id);
  }
  return sentences;
}

// A policy or an NVIDIADriver beside its running version. Both are shown with their free text withheld, as in a
// snapshot.
class Comparison {
 public:
  Comparison(const WhatIf& judged, std::size_t index)
      : install_(judged.install()),
        context_(judged.contextOf(index)),
        old_(withheld(context_.runningObject())),
        new_(withheld(context_.object())),
        oldContext_(context_.environment(), old_, context_.subject()),
        before_(old_, context_.release()),
        after_(new_, context_.release()) {}

  void addTo(std::vector<Change>& changes) const {
    const Version from = runningRelease(context_.catalog(), context_.environment().cluster, old_);
    const Version& to = context_.release().stated;
    if (context_.subject() != Subject::NvidiaDriver && from.known() && to.known() && from != to)
      changes.push_back(
          {"chart", "v" + from.str(), "v" + to.str(), context_.gpuNodes().count(), "The operator restarts."});
    std::map<std::string_view, std::pair<const Component*, const Component*>> sections;
    for (const auto& component : enabledComponents(oldContext_))
      sections[component.isDriver() ? "driver" : component.section].first = &component;
    for (const auto& component : enabledComponents(context_))
      sections[component.isDriver() ? "driver" : component.section].second = &component;
    const auto first = changes.size();
    for (const auto& [section, sides] : sections) {
      // A helper's image is one of its component's settings.
      if (contains(section, ".") || isOpen(joinPath(section, "enabled"))) continue;
      if (sides.first != nullptr && sides.second != nullptr) {
        // Sandbox workloads take a component off the nodes that serve virtual machines.
        const std::size_t before = oldContext_.targets(sides.first->label).count();
        const std::size_t after = context_.targets(sides.first->label).count();
        if (after < before)
          changes.push_back({std::string(section), "on", "off", before - after,
                             originOf({"sandboxWorkloads"}) + removalOf(*sides.first)});
        if (after == 0 && before > 0) continue;
      }
      if (auto change = compare(std::string(section), sides.first, sides.second)) changes.push_back(std::move(*change));
    }
    std::stable_partition(changes.begin() + static_cast<std::ptrdiff_t>(first), changes.end(),
                          [](const Change& change) {
                            return isOneOf(change.component, {"driver", "toolkit"});
                          });
  }

 private:
  Json withheld(View object) const {
    Json copy = copyOf(object);
    withhold(context_.catalog(), copy);
    return copy;
  }

  bool isOpen(std::string_view key) const { return install_ != nullptr && isUnknown(install_->unknown, key); }

  Settings settingsOf(const Installed& installed, const std::string& section, const Part* part) const {
    Settings settings;
    for (const auto path : split(part != nullptr && !part->restartsOn.empty() ? part->restartsOn : section, ' '))
      addSettings(installed.at(path), std::string(path), settings);
    std::erase_if(settings, [&](const auto& entry) {
      const std::string& key = entry.first;
      const auto& defaults = context_.catalog().upgrades.crdDefaults;
      return (defaults.contains(key) && defaults.at(key) == entry.second) || isOpen(keyBehind(key)) ||
             matchesAnyGlob(key, {section + ".enabled", section + ".repository", section + ".image",
                                  section + ".version", "*.upgradePolicy.*", "*.imagePullPolicy",
                                  "*labels.helm.sh/chart", "*labels.app.kubernetes.io/*"});
    });
    return settings;
  }

  // The version alone, unless the image is another.
  std::pair<std::string, std::string> imagesOf(const std::string& section) const {
    if (std::ranges::any_of(std::array{"repository", "image", "version"},
                            [&](const char* field) { return isOpen(joinPath(section, field)); }))
      return {};
    const View old = before_.at(section);
    const View now = after_.at(section);
    if (old["repository"] == now["repository"] && old["image"] == now["image"])
      return {old["version"].text(), now["version"].text()};
    return {baseReference(old), baseReference(now)};
  }

  std::string originOf(const Strings& keys) const {
    if (install_ == nullptr) return "";
    const bool own = std::ranges::any_of(
        keys, [&](const std::string& key) { return View(install_->values).at(keyBehind(key)).present(); });
    return own ? "Your values set this. " : "It follows the chart's default. ";
  }

  std::string effectOf(const std::string& section) const {
    if (section == "toolkit" && !after_.policy().nri()) return "Each node restarts its container runtime.";
    if (!isOneOf(section, {"driver", "gds", "gdrcopy"})) return "Its pods restart, and running GPU pods stay.";
    if (!after_.at("driver.upgradePolicy.autoUpgrade").flag(true))
      return "Automatic upgrades are off, so a node changes only when you delete its driver pod.";
    return after_.at("driver.upgradePolicy.drain.enable").flag()
               ? "Each node restarts its driver, evicts its GPU pods and may be drained."
               : "Each node restarts its driver and evicts its GPU pods.";
  }

  static std::string removalOf(const Component& component) {
    return component.isDriver() ? "Its pods are removed, and GPUs stop working until another driver is there."
                                : "Its pods are removed.";
  }

  std::optional<Change> compare(const std::string& section, const Component* old, const Component* now) const {
    const Component& either = now != nullptr ? *now : *old;
    Change change{section};
    change.nodeCount = either.isDriver() ? driverTargets(now != nullptr ? context_ : oldContext_).count()
                                         : context_.targets(either.label).count();
    if (old == nullptr || now == nullptr) {
      change.from = old == nullptr ? "off" : "on";
      change.to = now == nullptr ? "off" : "on";
      const bool bySandbox = before_.policy().on("sandboxWorkloads") != after_.policy().on("sandboxWorkloads");
      change.effect = originOf({section + ".enabled", bySandbox ? "sandboxWorkloads" : section + ".enabled"}) +
                      (now != nullptr ? "Its pods start." : removalOf(either));
      if (!either.isDriver() || before_.policy().usesDriverResource() == after_.policy().usesDriverResource())
        return change;
      change = {section, now != nullptr ? "NVIDIADrivers" : "one DaemonSet",
                now != nullptr ? "one DaemonSet" : "NVIDIADrivers", change.nodeCount, effectOf(section)};
      if (const auto [from, to] = imagesOf(section); from != to && !from.empty() && !to.empty())
        change.effect += fmt::format(" The driver moves from {} to {}.", from, to);
      return change;
    }
    const auto* row = std::ranges::find(kParts, section, &Part::section);
    const Part* part = row != kParts.end() ? row : nullptr;
    Strings settings = changedSettings(section, part);
    Strings keys;
    std::string besides;
    if (const auto [from, to] = imagesOf(section); from != to) {
      change = {section, from.empty() ? "the default" : from, to.empty() ? "the default" : to, change.nodeCount};
      for (const auto* field : {"repository", "image", "version"}) {
        if (before_.at(section)[field] != after_.at(section)[field]) keys.push_back(joinPath(section, field));
      }
      // A new chart moves the images of a component's helpers too, which says nothing new.
      std::erase_if(settings, [](const std::string& key) { return key.ends_with(".version"); });
      if (!settings.empty())
        besides = fmt::format(" {} too: {}.", settings.size() == 1 ? "A setting changes" : "Settings change",
                              clip(join(settings)));
    } else {
      keys = settings;
      change.from = describeSettings(settings, before_, section, part);
      change.to = describeSettings(settings, after_, section, part);
      if (change.from == change.to) change.to += " (another value)";
    }
    change.effect = originOf(keys) + effectOf(section) + besides + bulletinsOn(change, context_.catalog());
    return keys.empty() ? std::nullopt : std::optional(change);
  }

  // A value that a snapshot withholds counts as unchanged.
  Strings changedSettings(const std::string& section, const Part* part) const {
    Settings before = settingsOf(Installed(context_.runningObject(), context_.release()), section, part);
    Settings after = settingsOf(Installed(context_.object(), context_.release()), section, part);
    Settings afterWithheld = settingsOf(after_, section, part);
    Settings both = before;
    both.insert(after.begin(), after.end());
    Strings keys;
    for (const auto& [key, value] : both) {
      if (before[key] != after[key] && before[key] != afterWithheld[key]) keys.push_back(key);
    }
    return keys;
  }

  std::string describeSettings(const Strings& keys, const Installed& side, const std::string& section,
                               const Part* part) const {
    Settings settings = settingsOf(side, section, part);
    Strings shown;
    for (const auto& key : std::span(keys).first(std::min(keys.size(), kMostSettingsShown))) {
      const std::string value = settings[key].empty() ? side.at(key).text() : settings[key];
      shown.push_back(value.empty() ? key + " unset" : fmt::format("{}={}", key, clip(value, 80)));
    }
    if (keys.size() > kMostSettingsShown)
      shown.push_back(fmt::format("and {}", counted(keys.size() - kMostSettingsShown, "more setting")));
    return hideSecrets(join(shown));
  }

  const Install* install_;
  const Context context_;
  const Json old_;
  const Json new_;
  const Context oldContext_;
  const Installed before_;
  const Installed after_;
};

void addPluginChange(const Context& context, std::vector<Change>& changes) {
  const auto describe = [](View daemonSet) {
    const View pod = daemonSet.at("spec.template.spec");
    const auto runtimeClass = pod["runtimeClassName"].str();
    return fmt::format("{}{}{}", pluginContainerOf(pod).spec["image"].str(),
                       runtimeClass.empty() ? "" : " with RuntimeClass ", runtimeClass);
  };
  const auto from = describe(context.runningObject());
  const auto to = describe(context.object());
  if (from != to && !contains(to, kStandIn))
    changes.push_back({"devicePlugin", from, to, nodesOfDaemonSet(context, context.object()).count(),
                       "Its pods restart, and running GPU pods stay."});
}

}  // namespace

std::vector<Change> changesOf(const WhatIf& judged) {
  std::vector<Change> changes;
  for (std::size_t index = 0; index < judged.size(); ++index) {
    const auto [object, subject] = judged[index];
    if (!object.present() || !judged.environment().cluster.running(object).present()) continue;
    if (subject == Subject::DevicePlugin) addPluginChange(judged.contextOf(index), changes);
    if (has(std::array{Subject::ClusterPolicy, Subject::NvidiaDriver, Subject::GpuCluster}, subject))
      Comparison(judged, index).addTo(changes);
  }
  return changes;
}

}  // namespace preflight::rules
