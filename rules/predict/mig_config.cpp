// Follows NVIDIA/mig-parted's api/spec/v1, which refuses the whole file for any one fault.
#include "rules/base/path.hpp"
#include "rules/predict/config_faults.hpp"

namespace preflight::rules {
namespace {

// [Nc.]Ng.Ngb, and then perhaps attributes after a plus or a minus.
bool isSliceName(std::string_view name) {
  const auto sign = std::min(name.find_first_of("+-"), name.size());
  const auto parts = split(name.substr(0, sign), '.');
  const auto counts = [&](std::size_t fromEnd, std::string_view unit) {
    const auto part = parts[parts.size() - fromEnd];
    return part.ends_with(unit) && isDigits(part.substr(0, part.size() - unit.size()));
  };
  const auto isAttributeCharacter = [](char c) { return isAlphanumeric(c) || c == '.' || c == ','; };
  return (parts.size() == 2 || (parts.size() == 3 && counts(3, "c"))) && counts(2, "g") && counts(1, "gb") &&
         (sign == name.size() ||
          (sign + 1 < name.size() && std::ranges::all_of(name.substr(sign + 1), isAttributeCharacter)));
}

class MigConfigReader {
 public:
  ConfigFaults read(View config) {
    refuseUnknownKeys(config, "", {"version", "mig-configs"});
    if (config["version"].str() != "v1")
      faults_.push_back({"version", "the version is missing or is not v1", "start the file with version: v1"});
    const View profiles = config["mig-configs"];
    expect(!profiles.entries().empty(), "mig-configs", "a map of one or more profiles");
    for (const auto& [name, profile] : profiles.entries()) {
      const auto path = joinPath("mig-configs", name);
      expect(profile.itemCount() > 0, path, "a list of one or more entries");
      for (std::size_t index = 0; index < profile.itemCount(); ++index)
        readEntry(profile.item(index), fmt::format("{}[{}]", path, index));
    }
    return std::move(faults_);
  }

 private:
  bool expect(bool sound, const std::string& path, std::string_view wanted) {
    if (!sound)
      faults_.push_back({path, fmt::format("{} is missing or is not {}", clip(path), wanted),
                         fmt::format("write {} as {}", clip(path), wanted)});
    return sound;
  }

  void refuseUnknownKeys(View map, const std::string& path, const Strings& known) {
    for (const auto& [name, value] : map.entries()) {
      if (has(known, name)) continue;
      const auto meant = nearMiss(name, known);
      faults_.push_back({joinPath(path, name), fmt::format("{} is an unknown key", clip(joinPath(path, name))),
                         meant ? "rename it to " + *meant
                               : fmt::format("check its indentation; the keys there are {}", join(known))});
    }
  }

  void readEntry(View entry, const std::string& path) {
    refuseUnknownKeys(entry, path, {"device-filter", "devices", "mig-enabled", "mig-devices"});
    const auto isIndex = [](View item) { return item.isNumber() && item.integer(); };
    const View devices = entry["devices"];
    expect(devices.str() == "all" || (devices.isArray() && std::ranges::all_of(devices.items(), isIndex)),
           path + ".devices", "all, or a list of GPU indexes without quotes");
    const View filter = entry["device-filter"];
    expect(!filter.present() || filter.isString() ||
               (filter.isArray() && std::ranges::all_of(filter.items(), &View::isString)),
           path + ".device-filter", "a PCI ID in quotes, or a list of those");
    if (!expect(entry["mig-enabled"].isBoolean(), path + ".mig-enabled", "true or false, without quotes")) return;
    const View slices = entry["mig-devices"];
    if (entry["mig-enabled"].flag()) {
      if (expect(slices.isObject(), path + ".mig-devices", "a map of slices and their counts, or {}"))
        readSlices(slices, path + ".mig-devices");
    } else if (!slices.empty()) {
      faults_.push_back({path + ".mig-devices",
                         fmt::format("{} has mig-devices, although mig-enabled is false", clip(path)),
                         "remove them, or set mig-enabled to true"});
    }
  }

  void readSlices(View slices, const std::string& path) {
    for (const auto& [name, count] : slices.entries()) {
      if (!isSliceName(name))
        faults_.push_back({joinPath(path, name), fmt::format("{} is not the name of a MIG slice", clip(name)),
                           "write it in lower case, like 1g.5gb"});
      expect(count.isNumber() && count.integer() >= 0, joinPath(path, name), "a whole number, without quotes");
    }
    if (!slices.empty() &&
        std::ranges::all_of(slices.entries(), [](const View::Member& slice) { return slice.second.integer() == 0; }))
      faults_.push_back(
          {path, fmt::format("every count in {} is 0", clip(path)), "give a slice a count, or write {} for no slices"});
  }

  ConfigFaults faults_;
};

}  // namespace

ConfigFaults migConfigFaults(View config) {
  return MigConfigReader().read(config);
}

}  // namespace preflight::rules
