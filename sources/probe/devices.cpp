#include "sources/probe/collectors.hpp"

namespace preflight::probe {
namespace {

// "0x10de" as "10de", or empty.
std::string hexIn(Root& root, const std::string& path, std::size_t digits) {
  const auto text = root.line(path).value_or("");
  const bool valid = text.size() == digits + 2 && text.starts_with("0x") &&
                     text.find_first_not_of("0123456789abcdef", 2) == std::string::npos;
  if (!valid) root.noteTrouble(path, "no PCI ID");
  return valid ? text.substr(2) : "";
}

// NVIDIA's GPUs and NVSwitches, alike ones counted together. Null if any device might be one.
Json nvidiaDevices(Root& root) {
  const auto addresses = root.list("/sys/bus/pci/devices");
  if (!addresses) return nullptr;
  std::map<Json, int> counts;
  for (const auto& address : *addresses) {
    const auto folder = "/sys/bus/pci/devices/" + address;
    const auto vendor = hexIn(root, folder + "/vendor", 4);
    if (!isOneOf(vendor, {"", "10de"})) continue;
    // Its audio, USB and bridge functions have the same vendor.
    const auto deviceClass = hexIn(root, folder + "/class", 6).substr(0, 4);
    if (!isOneOf(deviceClass, {"", "0300", "0302", "0680"})) continue;
    const auto id = hexIn(root, folder + "/device", 4);
    if (vendor.empty() || deviceClass.empty()) return nullptr;

    Json device = {{"class", deviceClass}};
    if (!id.empty()) device["id"] = id;
    if (const auto link = root.target(folder, "driver")) {
      if (const auto name = link->substr(link->rfind('/') + 1); link->empty() || isWord(name)) device["driver"] = name;
    }
    if (!root.target(folder, "physfn").value_or("").empty()) device["virtual"] = true;
    ++counts[device];
  }
  Json devices = Json::array();
  for (const auto& [device, count] : counts) devices.emplace_back(device)["count"] = count;
  return devices;
}

// Systems whose GPU is not on the PCI bus.
void collectPlatform(Root& root, Json& facts) {
  const auto kernel = lowercase(View(facts)["kernel"].str());
  const FileInfo wsl = root.at("/dev/dxg");
  const FileInfo tegra = root.at("/etc/nv_tegra_release");
  if ((wsl.known() && !wsl.absent()) || contains(kernel, "microsoft")) {
    facts["platform"] = "wsl";
  } else if ((tegra.known() && !tegra.absent()) || contains(kernel, "tegra")) {
    facts["platform"] = "tegra";
  } else if (wsl.known() && tegra.known()) {
    facts["platform"] = "";
  }
}

}  // namespace

void collectDevices(Root& root, Json& facts) {
  if (Json devices = nvidiaDevices(root); !devices.is_null()) facts["pci"] = std::move(devices);
  collectPlatform(root, facts);
  if (const auto groups = root.list("/sys/kernel/iommu_groups")) facts["iommu"] = !groups->empty();
}

}  // namespace preflight::probe
