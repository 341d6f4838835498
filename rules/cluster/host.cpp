#include "rules/cluster/host.hpp"

namespace preflight::rules {
namespace {

using host_format::kDriverRoot;

Strings textsOf(View list) {
  Strings texts;
  for (const View item : list.items()) texts.emplace_back(item.str());
  return texts;
}

Host::Texts entriesOf(View map) {
  Host::Texts texts;
  for (const auto& [key, value] : map.entries()) texts.emplace(key, value.str());
  return texts;
}

const char* yesIf(bool holds) {
  return holds ? "yes" : "no";
}

void readDevices(View facts, const Catalog& catalog, Host& host) {
  if (facts["iommu"].present()) host.facts["iommu"] = yesIf(facts["iommu"].flag());
  if (!facts["pci"].present()) return;
  std::set<std::string> families;
  std::set<std::string_view> drivers;
  std::set<std::string_view> ids;
  bool switches = false;
  for (const View device : facts["pci"].items()) {
    const auto driver = device["driver"].present() ? device["driver"].str() : "unknown";
    if (device["class"].str() == "0680") {
      // NVIDIA's old chipsets have this class too, and a switch that is passed through is its guest's affair.
      switches = switches || (has(catalog.hosts.nvSwitches, device["id"].str()) && !contains(driver, "vfio"));
      continue;
    }
    families.emplace(catalog.hosts.familyOf(device["id"].str()));
    ids.insert(device["id"].str());
    if (driver == "nvidia") ++host.gpuCount;
    drivers.insert(driver.empty() ? "none" : driver);
  }
  host.families.assign(families.begin(), families.end());
  host.facts["nvSwitch"] = yesIf(switches);
  host.facts["gpuDevices"] = join(ids, " ");
  if (!drivers.empty()) host.facts["gpuHolder"] = drivers.size() == 1 ? *drivers.begin() : "several";
  if (!families.empty() || (facts["platform"].present() && facts["platform"].str().empty()))
    host.facts["gpuOnBus"] = yesIf(!families.empty());
}

void readKernel(View facts, Host& host) {
  host.modules = textsOf(facts["modules"]);
  host.moduleVersion = facts["moduleVersion"].str();
  if (facts["infinibandModules"].present()) host.facts["infinibandModules"] = yesIf(facts["infinibandModules"].flag());
  if (facts["nouveauInUse"].present())
    host.facts["nouveau"] = facts["nouveauInUse"].flag() ? "in-use" : (has(host.modules, "nouveau") ? "idle" : "no");

  const auto lockdown = facts["lockdown"].str();
  if (!isOneOf(lockdown, {"", "none"})) {
    host.signing =
        fmt::format("is in lockdown ({}){}", lockdown, facts["secureBoot"].flag() ? " under Secure Boot" : "");
  } else if (facts["signaturesEnforced"].flag()) {
    host.signing = "has module.sig_enforce on, as some set it under Secure Boot";
  }
  if (!host.signing.empty()) {
    host.facts["signatures"] = "enforced";
  } else if (lockdown == "none" && facts["signaturesEnforced"].present()) {
    host.facts["signatures"] = "free";
  } else if (facts["secureBoot"].flag()) {
    host.facts["signatures"] = "likely";
  }
}

// Whose the loaded module is, going by the libraries that match it.
void readModuleOwner(View facts, Host& host) {
  const std::string& version = host.moduleVersion;
  if (version.empty() && !has(host.modules, "nvidia")) {
    if (facts["modules"].present()) host.facts["module"] = "none";
  } else if (!version.empty() && facts["operatorLibraries"].lists(version)) {
    host.facts["module"] = "operator";
  } else if (!version.empty() && facts["operatorLibraries"].present()) {
    host.facts["module"] = has(host.libraries, version) || facts["moduleOnDisk"].flag() ? "host" : "orphan";
  }
}

std::string_view stateOfHostDriver(const Host& host, bool librariesKnown) {
  bool elsewhere = false;
  bool unseen = false;
  for (const auto& [folder, state] : host.smi) {
    elsewhere = elsewhere || (state == "program" && !folder.starts_with(kDriverRoot));
    // Google's folders count only where a policy names them, and are often closed to other users.
    unseen = unseen || (state == "unknown" && !folder.ends_with("/nvidia/bin"));
  }
  const bool onPath = std::ranges::any_of(host_format::kPathFolders, [&](auto path) { return host.hasSmiIn(path); });
  if (!onPath && !elsewhere) return unseen ? "" : "none";
  const bool matches = !host.moduleVersion.empty() && has(host.libraries, host.moduleVersion);
  if (librariesKnown && !matches && !host.moduleVersion.empty() && !host.libraries.empty() && !has(host.libraries, ""))
    return "mismatched";
  if (!onPath) return unseen ? "" : "elsewhere";
  return matches && host.fact("module") == "host" ? "working" : "installed";
}

void readDriver(View facts, Host& host) {
  host.smi = entriesOf(facts["smi"]);
  host.libraries = textsOf(facts["libraries"]);
  readModuleOwner(facts, host);
  if (facts["libraries"].present()) host.facts["hostLibraries"] = yesIf(!host.libraries.empty());
  if (const auto state = stateOfHostDriver(host, facts["libraries"].present());
      facts["smi"].present() && !state.empty())
    host.facts["hostDriver"] = state;
}

void readToolkits(View facts, Host& host) {
  if (facts["toolkit"].present()) host.facts["hostToolkit"] = yesIf(!facts["toolkit"].str().empty());
  const View own = facts["operatorToolkit"];
  host.toolkitFolder = own["folder"].str();
  const bool needsDriverRoot = own["driverRoot"].str() == kDriverRoot;
  if (own.present() && (!needsDriverRoot || facts["operatorLibraries"].present()))
    host.facts["leftoverToolkit"] = yesIf(needsDriverRoot && facts["operatorLibraries"].empty());
}

void readContainerd(View facts, Host& host) {
  host.containerdOnPath = facts["containerdOnPath"].str();
  if (facts["containerdOnPath"].present()) host.facts["containerdOnPath"] = yesIf(!host.containerdOnPath.empty());
  host.docker = facts["docker"].flag();
  host.stockConfigDisablesCri = facts["stockConfigDisablesCri"].flag();

  std::string socket(facts["socket"].str());
  if (socket.empty()) return;
  host.sockets = entriesOf(facts["sockets"]);
  // Behind a linked folder, it still goes by its usual name.
  for (const auto& [path, state] : host.sockets) {
    if (state == "kubelet" && host.socketState(socket) != "kubelet") socket = path;
  }
  host.sockets[std::string(facts["socket"].str())] = "kubelet";
  host.facts["socket"] = socket;
  // The one on the PATH has the stock socket.
  if (facts["containerdOnPath"].present())
    host.facts["secondContainerd"] = yesIf(!host.containerdOnPath.empty() && socket != host_format::kStockSocket);
  host.layout = {.id = "probed", .name = "a containerd of its own", .socket = socket, .confidence = Confidence::High};
  host.imports = textsOf(facts["imports"]);
  host.defaultRuntime = facts["defaultRuntime"].str();
  if (facts["handlers"].present()) host.facts["handlers"] = "known";
  for (const auto& [name, handler] : facts["handlers"].entries()) {
    host.handlers[name] = {std::string(handler["binary"].str()),
                           handler["present"].present() ? std::optional(handler["present"].flag()) : std::nullopt};
  }
}

void readPaths(View facts, Host& host) {
  for (const auto& [path, type] : facts["paths"].entries()) {
    if (path.starts_with('/')) host.facts.emplace(path, type.str());
  }
  if (facts["entitled"].present()) host.facts["entitled"] = yesIf(facts["entitled"].flag());
  host.folders = entriesOf(facts["folders"]);
  if (!host.folders.empty()) host.facts["folders"] = "known";
  constexpr std::string_view features = "/etc/kubernetes/node-feature-discovery/features.d";
  if (host.knows(features) && !host.accessTo(features).empty())
    host.facts["featuresFolder"] = yesIf(host.fact(features) != "missing" || host.accessTo(features) != "ro");
}

// Each known fact's type, with a list's or a map's items after it. Facts that a later release adds are passed over.
constexpr auto kFactTypes = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"string",
     "kernel os platform moduleVersion moduleType lockdown toolkit toolkitVersion fabricManager glibc socket "
     "config defaultRuntime containerdOnPath kubeletRoot"},
    {"boolean",
     "iommu nouveauInUse moduleOnDisk signaturesEnforced secureBoot docker stockConfigDisablesCri entitled "
     "infinibandModules"},
    {"array string", "modules libraries operatorLibraries imports"},
    {"array object", "pci"},
    {"object string", "smi sockets paths folders"},
    {"object object", "handlers"},
    {"object", "operatorToolkit"},
});

bool hasType(View value, std::string_view type) {
  const auto types = split(type, ' ');
  const auto fits = [&](View item) { return types.size() == 1 || item.typeName() == types[1]; };
  return value.typeName() == types[0] && std::ranges::all_of(value.items(), fits) &&
         std::ranges::all_of(value.entries(), fits, &View::Member::second);
}

bool hasSoundParts(View facts) {
  const auto isDevice = [](View device) { return isOneOf(device["class"].str(), {"0300", "0302", "0680"}); };
  const auto isState = [](View state) { return isOneOf(state.str(), {"program", "broken", "unknown"}); };
  const auto isHandler = [](View handler) { return !handler["present"].present() || handler["present"].isBoolean(); };
  return std::ranges::all_of(facts["pci"].items(), isDevice) &&
         std::ranges::all_of(facts["smi"].entries(), isState, &View::Member::second) &&
         std::ranges::all_of(facts["handlers"].entries(), isHandler, &View::Member::second);
}

}  // namespace

Host Host::of(View facts, const Catalog& catalog) {
  Host host;
  host.probed = true;
  for (const auto* name : {"moduleType", "fabricManager", "glibc", "config", "kubeletRoot"}) {
    if (!facts[name].str().empty()) host.facts[name] = facts[name].str();
  }
  readDevices(facts, catalog, host);
  readKernel(facts, host);
  readDriver(facts, host);
  readToolkits(facts, host);
  readContainerd(facts, host);
  readPaths(facts, host);
  return host;
}

std::string_view Host::valueIn(const Texts& texts, std::string_view key) {
  const auto found = texts.find(key);
  return found != texts.end() ? found->second : std::string_view();
}

std::string_view Host::accessTo(std::string_view folder) const {
  if (!folder.starts_with('/')) return {};
  while (!folder.empty() && !folders.contains(folder)) folder = folder.substr(0, folder.rfind('/'));
  const auto access = valueIn(folders, folder.empty() ? "/" : folder);
  return access == "unknown" ? "" : access;
}

std::string faultOfHostFacts(View document) {
  if (const auto format = document["apiVersion"].str(); format != host_format::kApiVersion)
    return fmt::format("are of format {}, which needs a later gpu-preflight", clip(format));
  const View facts = document["facts"];
  if (!facts.isObject()) return "are malformed: they have no map of facts";
  if (!parseTime(document["time"].str())) return "are malformed: they have no time";
  if (document["bootID"].present() && !document["bootID"].isString()) return "are malformed: bootID is no text";
  if (dump(facts).size() > host_format::kLargestDocument) return "are malformed: no probe writes so much";
  for (const auto& [type, names] : kFactTypes) {
    for (const auto name : split(names, ' ')) {
      if (facts[name].present() && !hasType(facts[name], type))
        return fmt::format("are malformed: facts.{} has the wrong type", name);
    }
  }
  return hasSoundParts(facts) ? "" : "are malformed: pci, smi or handlers has an entry that no probe writes";
}

}  // namespace preflight::rules
