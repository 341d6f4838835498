// Follows NVIDIA/k8s-device-plugin's api/config/v1. plugin-settings.json has the keys, by release.
#include "rules/base/path.hpp"
#include "rules/predict/config_faults.hpp"

namespace preflight::rules {
namespace {

// It errs on the side of taking a text: only what Go certainly refuses is none.
bool isGoDuration(View value) {
  const auto text = value.str();
  return value.isNumber() || isOneOf(text, {"0", "infinite"}) ||
         (matchesAnyGlob(text, {"*[0-9]*[smh]"}) &&
          text.find_first_not_of("0123456789+-.nuµμmsh") == std::string_view::npos);
}

class PluginConfigReader {
 public:
  PluginConfigReader(const Catalog& catalog, const PluginSetup& setup)
      : settings_(catalog.pluginSettings), setup_(setup) {}

  ConfigFaults read(View config) {
    readSection(config, "", "");
    if (!mps_.empty() && !timeSlicing_.empty())
      ignore(timeSlicing_, "both time-slicing and MPS are set, and the plugin uses only MPS", "keep one of the two");
    const auto strategy = setup_.migStrategy.empty() ? config.at("flags.migStrategy").text() : setup_.migStrategy;
    if (!mps_.empty() && strategy == "mixed")
      refuse(mps_, "MPS is on, which does not work with the mixed MIG strategy",
             fmt::format("use time-slicing, or set {} to single or none",
                         setup_.ofOperator ? "mig.strategy" : "migStrategy"));
    return std::move(faults_);
  }

 private:
  void refuse(const std::string& path, std::string what, std::string fix) {
    faults_.push_back({path, std::move(what), std::move(fix)});
  }
  void ignore(const std::string& path, std::string what, std::string fix) {
    faults_.push_back({path, std::move(what), std::move(fix), false});
  }

  bool expect(bool sound, const std::string& path, std::string_view wanted) {
    const auto name = path.empty() ? "the config" : clip(path);
    if (!sound) refuse(path, fmt::format("{} is not {}", name, wanted), fmt::format("write {} as {}", name, wanted));
    return sound;
  }

  void expectSwitch(View value, const std::string& path) {
    expect(!value.present() || value.isBoolean(), path, "true or false, without quotes");
  }

  void noteUnknownKey(const std::string& path, const std::string& name, const Strings& known) {
    const auto meant = nearMiss(name, known);
    const auto elsewhere = std::ranges::find_if(settings_, [&](const PluginSetting& row) {
      return ("." + row.key + ".").find("." + name + ".") != std::string::npos;
    });
    std::string fix = meant ? "rename it to " + *meant : fmt::format("remove it; the keys there are {}", join(known));
    if (!meant && elsewhere != settings_.end()) {
      const auto place = elsewhere->key.substr(0, (elsewhere->key + ".").find(name + ".") + name.size());
      fix = place == path ? fmt::format("use a later device plugin than v{}", setup_.version.str())
                          : "move it to " + place;
    }
    ignore(path, fmt::format("{} is an unknown key{}", clip(path), meant ? fmt::format(" (meant as {}?)", *meant) : ""),
           fix);
  }

  // Outside a sharing block, Go's decoder takes a key in any case. `key` is the spelling of the catalog.
  void readSection(View section, const std::string& key, const std::string& path) {
    if (!section.present() || !expect(section.isObject(), path, "a map of settings")) return;
    Strings names;
    std::map<std::string, const PluginSetting*> settings;
    for (const auto& row : settings_) {
      if ((row.plugin && !row.plugin->contains(setup_.version)) || (!key.empty() && !isWithinPath(row.key, key)))
        continue;
      const auto rest = row.key.substr(key.empty() ? 0 : key.size() + 1);
      addOnce(names, rest.substr(0, rest.find('.')));
      settings[rest] = &row;
    }
    for (const auto& [written, value] : section.entries()) {
      const auto name = std::ranges::find(names, lowercase(written), lowercase);
      if (name == names.end()) {
        noteUnknownKey(joinPath(path, written), written, names);
      } else if (!settings.contains(*name)) {
        readSection(value, joinPath(key, *name), joinPath(path, written));
      } else if (value.present() || *name == "timeSlicing") {
        // The plugin reads an empty timeSlicing as a block without resources.
        readSetting(*settings.at(*name), value, joinPath(path, written));
      }
    }
  }

  void readSetting(const PluginSetting& row, View value, const std::string& path) {
    if (row.type == "switch") return expectSwitch(value, path);
    if (row.type == "duration") return void(expect(isGoDuration(value), path, "a duration such as 60s"));
    if (row.type == "patterns") return readPatterns(value, path);
    if (row.type == "sharing") {
      (row.key.ends_with("mps") ? mps_ : timeSlicing_) = path;
      return readSharing(value, path);
    }
    const auto isWhole = [](View item) { return item.isNumber() && item.integer(); };
    const bool sound =
        row.type == "numbers"
            ? expect(value.isArray() && std::ranges::all_of(value.items(), isWhole), path, "a list of whole numbers")
            : expect(!value.isObject() && (row.type == "texts" || !value.isArray()), path, "a text");
    if (!sound || row.allowed.empty()) return;
    for (const View item : value.isArray() ? value.items() : std::vector{value}) {
      if (has(row.allowed, item.text()) || (row.key == "version" && item.text().empty())) continue;
      // A variable wins over the config, whose value is then never looked at.
      const bool overridden = (row.setByOperator && setup_.ofOperator) ||
                              (!row.variable.empty() && setup_.env.named(row.variable).present());
      faults_.push_back({path,
                         fmt::format("{} has the unknown value \"{}\"{}", clip(path), clip(item.text()),
                                     overridden ? fmt::format(", which the variable {} overrides", row.variable) : ""),
                         fmt::format("use {}", join(row.allowed, " or ")), !overridden});
    }
  }

  void readResourceName(View name, const std::string& path) {
    constexpr std::string_view prefix = "nvidia.com/";
    constexpr std::size_t longest = 63;
    const auto rest = name.str().substr(name.str().starts_with(prefix) ? prefix.size() : 0);
    expect(isDnsName(rest) && prefix.size() + rest.size() <= longest, path,
           "a resource's name in lower case, such as nvidia.com/gpu");
  }

  void readPatterns(View list, const std::string& path) {
    if (!expect(list.isArray(), path, "a list") || list.empty()) return;
    for (std::size_t index = 0; index < list.itemCount(); ++index) {
      const auto at = fmt::format("{}[{}]", path, index);
      expect(list.item(index)["pattern"].isString(), at + ".pattern", "a text");
      readResourceName(list.item(index)["name"], at + ".name");
    }
    ignore(path, fmt::format("{} renames resources, which the plugin does not support", clip(path)), "remove it");
  }

  void noteUnknownKeys(View map, const std::string& path, const Strings& known) {
    for (const auto& [name, value] : map.entries()) {
      if (!has(known, name)) noteUnknownKey(joinPath(path, name), name, known);
    }
  }

  void readSharing(View block, const std::string& path) {
    if (!expect(block.isObject(), path, "a map with resources")) return;
    noteUnknownKeys(block, path, {"renameByDefault", "failRequestsGreaterThanOne", "resources"});
    for (const auto* name : {"renameByDefault", "failRequestsGreaterThanOne"})
      expectSwitch(block[name], joinPath(path, name));
    const View resources = block["resources"];
    if (resources.itemCount() == 0)
      refuse(path + ".resources", fmt::format("{} lists no resources", clip(path)),
             "add resources: [{name: nvidia.com/gpu, replicas: 4}], or remove the block");
    for (std::size_t index = 0; index < resources.itemCount(); ++index)
      readSharedResource(resources.item(index), fmt::format("{}.resources[{}]", path, index));
  }

  void readSharedResource(View resource, const std::string& path) {
    if (!expect(resource.isObject(), path, "a map with a name and replicas")) return;
    noteUnknownKeys(resource, path, {"name", "rename", "devices", "replicas"});
    readResourceName(resource["name"], path + ".name");
    expect(resource["replicas"].isNumber() && resource["replicas"].integer() >= 2, path + ".replicas",
           "a whole number of 2 or more, without quotes");
    if (resource["rename"].present()) {
      readResourceName(resource["rename"], path + ".rename");
      ignore(path + ".rename", "a resource has a rename, which the plugin does not support",
             "remove it; renameByDefault: true adds .shared to the name");
    }
    constexpr std::int64_t mostMpsClients = 48;
    if (!mps_.empty() && isWithinPath(path, mps_) && resource["replicas"].integer() > mostMpsClients)
      refuse(path + ".replicas", "MPS has more replicas than the 48 that its daemon takes", "ask for at most 48");
    if (const auto name = resource["name"].str(); isDnsName(name.substr(name.find('/') + 1)) &&
                                                  !matchesAnyGlob(name.substr(name.find('/') + 1), {"gpu", "mig-*"}))
      ignore(path + ".name", fmt::format("the plugin has no resource {} to share", clip(name)),
             "name nvidia.com/gpu, or a MIG resource");
    const View devices = resource["devices"];
    if (!devices.present() || devices.str() == "all") return;
    const auto isDevice = [](View device) {
      return matchesAnyGlob(device.text(), {"[0-9]*", "GPU-????????????????????????????????*", "MIG-*"});
    };
    if (expect(devices.isArray() ? std::ranges::all_of(devices.items(), isDevice)
                                 : devices.isNumber() && devices.integer() > 0,
               path + ".devices", "all, a count, or a list of indexes or UUIDs"))
      ignore(path + ".devices", "a resource picks devices, but the plugin always shares every GPU of the node",
             "remove it");
  }

  const std::vector<PluginSetting>& settings_;
  const PluginSetup& setup_;
  // The paths of the sharing blocks that the config has.
  std::string timeSlicing_;
  std::string mps_;
  ConfigFaults faults_;
};

}  // namespace

ConfigFaults pluginConfigFaults(const Catalog& catalog, const PluginSetup& setup, View config) {
  return PluginConfigReader(catalog, setup).read(config);
}

}  // namespace preflight::rules
