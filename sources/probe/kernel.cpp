#include "sources/probe/collectors.hpp"

namespace preflight::probe {
namespace {

void collectIdentity(Root& root, Json& facts) {
  if (const auto kernel = root.line("/proc/sys/kernel/osrelease"); kernel && isWord(*kernel)) facts["kernel"] = *kernel;
  const auto release =
      root.read(root.at("/etc/os-release").type == FileInfo::Type::Missing ? "/usr/lib/os-release" : "/etc/os-release");
  const auto id = settingIn(release.value_or(""), "ID", '=');
  const auto version = settingIn(release.value_or(""), "VERSION_ID", '=');
  if (isWord(id)) facts["os"] = isWord(version) ? fmt::format("{} {}", id, version) : id;
}

void collectNvidiaModule(Root& root, Json& facts) {
  const auto banner = root.line("/proc/driver/nvidia/version").value_or("");
  auto version = root.line("/sys/module/nvidia/version").value_or("");
  if (!isVersion(version)) version = parseDriverVersion(banner);
  if (!version.empty()) facts["moduleVersion"] = version;
  if (contains(banner, "Kernel Module")) facts["moduleType"] = contains(banner, "Open Kernel") ? "open" : "proprietary";
}

void collectModules(Root& root, Json& facts) {
  collectNvidiaModule(root, facts);
  const auto text = root.read("/proc/modules");
  const auto modules = text ? parseModules(*text) : std::nullopt;
  if (!modules) return;
  // Use counts change with every pod, and would make each node unlike the others.
  facts["modules"] = Json::array();
  for (const auto* name : {"nouveau", "nova_core", "nvidia", "nvidia_drm"}) {
    if (modules->contains(name)) facts["modules"].push_back(name);
  }
  facts["infinibandModules"] = modules->contains("mlx5_ib") && modules->contains("ib_umad");
  const auto users = modules->contains("nouveau") ? modules->at("nouveau") : "0";
  if (isDigits(users)) facts["nouveauInUse"] = users != "0";
}

void collectInstalledModule(Root& root, Json& facts) {
  if (!facts.contains("kernel")) return;
  const auto index =
      root.read(fmt::format("/lib/modules/{}/modules.dep", View(facts)["kernel"].str()), Root::kLargeFile);
  if (index) facts["moduleOnDisk"] = contains(*index, "/nvidia.ko") || contains(*index, "/nvidia-current.ko");
}

void collectSigning(Root& root, Json& facts) {
  const auto lockdown = root.line("/sys/kernel/security/lockdown").value_or("");
  for (const auto* mode : {"none", "integrity", "confidentiality"}) {
    if (contains(lockdown, fmt::format("[{}]", mode))) facts["lockdown"] = mode;
  }
  const auto enforced = root.line("/sys/module/module/parameters/sig_enforce").value_or("");
  if (isOneOf(enforced, {"Y", "N"})) facts["signaturesEnforced"] = enforced == "Y";

  // Four bytes of attributes come first.
  const auto variable = [&](std::string_view name) -> std::optional<bool> {
    const auto bytes = root.read(fmt::format("/sys/firmware/efi/efivars/{}", name));
    return bytes && bytes->size() == 5 ? std::optional(bytes->back() == 1) : std::nullopt;
  };
  if (const auto on = variable("SecureBoot-8be4df61-93ca-11d2-aa0d-00e098032b8c")) {
    facts["secureBoot"] = *on && !variable("MokSBStateRT-605dab50-e046-4300-abb6-3dd810dd8b23").value_or(false);
  } else if (root.at("/sys/firmware/efi").absent() && !root.list("/sys/firmware").value_or(Strings()).empty()) {
    facts["secureBoot"] = false;
  }
}

}  // namespace

void collectKernel(Root& root, Json& facts) {
  collectIdentity(root, facts);
  collectModules(root, facts);
  collectInstalledModule(root, facts);
  collectSigning(root, facts);
}

}  // namespace preflight::probe
