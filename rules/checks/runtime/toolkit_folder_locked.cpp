#include "rules/predict/candidates.hpp"
#include "rules/predict/toolkit_paths.hpp"

namespace preflight::rules {
namespace {

std::string_view parentOf(std::string_view path) {
  return path.substr(0, std::max<std::size_t>(path.rfind('/'), 1));
}

Finding lockedFolder(const std::string& folder, std::string_view access, const NodeSet& nodes, std::string_view need) {
  Finding finding{
      .severity = Severity::Error,
      .subject = folder,
      .message = fmt::format("{} is on a {} mount on {}, and the toolkit must {}; its pod would fail", clip(folder),
                             access == "ro" ? "read-only" : "noexec", nodes.describe(), need),
      .nodes = nodes.affected(),
      .refutable = true,
  };
  const auto wasFollowed = [&](const NodeProfile& node) {
    return has(host_format::kSurveyedFolders, parentOf(folder)) || parentOf(node.host().fact("config")) == folder;
  };
  if (!nodes.any(wasFollowed)) finding.demote("the probe does not follow links and mounts that deep");
  return finding;
}

void findLockedInstallDir(const Context& context, Findings& findings) {
  if (!context.policy().on("toolkit")) return;
  auto folder = normalPath(context.policy().at("toolkit.installDir").str());
  if (folder.empty()) folder = kToolkitDirectory;
  const auto lockOn = [&](const NodeProfile& node) {
    const auto access = node.host().accessTo(folder + "/toolkit");
    return access == "rw" ? "" : access;
  };
  for (const auto& [access, nodes] : context.probed(context.targets(kToolkit), "folders").by(lockOn)) {
    Finding& finding =
        findings.emplace_back(lockedFolder(folder, access, nodes, "install its programs there and run them"));
    finding.path = "spec.toolkit.installDir";
    for (const auto* other : {"/usr/local/nvidia", "/home/kubernetes/bin/nvidia", "/opt/nvidia", "/var/lib/nvidia"}) {
      const bool googles = std::string_view(other).starts_with("/home/");
      const auto suits = [&](const NodeProfile& node) {
        return node.host().accessTo(other) == "rw" && (!googles || node.os.id == "cos");
      };
      if (nodes.all(suits))
        finding.candidates.push_back({.edits = {setValue("toolkit.installDir", other)}, .family = "dir"});
    }
    finding.candidates.push_back(turnOff(context, {"toolkit"}, "use the system's own container toolkit"));
    finding.advice = "mount a writable file system without noexec there";
  }
}

void findLockedConfig(const Context& context, Findings& findings) {
  const auto config = configOf(context);
  const std::string folder(parentOf(config.empty() ? host_format::kStockConfig : config));
  const NodeSet nodes = context.probed(containerdTargets(context), "folders").where([&](const NodeProfile& node) {
    // Where the socket is wrong, the remedy for that moves the config too.
    return node.host().accessTo(folder) == "ro" && !socketIsWrong(context.catalog(), node, socketOf(context));
  });
  if (nodes.empty()) return;
  Finding& finding = findings.emplace_back(lockedFolder(folder, "ro", nodes, "write containerd's config there"));
  finding.path = "spec.toolkit.env";
  finding.candidates = {turnOff(context, {"toolkit"}, "use the system's own container toolkit")};
  finding.advice = "give CONTAINERD_CONFIG a writable file that containerd reads, or use NRI, which edits none";
}

}  // namespace

Rule toolkitFolderLocked() {
  return {
      .id = "toolkit-folder-locked",
      .summary = "The toolkit would install into a read-only or noexec folder",
      .severity = "error; a warning for a folder deeper than the probe follows links",
      .details =
          "Needs host facts. It goes by the host's own mounts, for toolkit.installDir and for the folder of "
          "containerd's config.",
      .symptoms = {"failed to mkdir \"/usr/local/nvidia\": read-only file system",
                   "fork/exec /usr/local/nvidia/toolkit/nvidia-container-runtime: permission denied"},
      .fix = "Set toolkit.installDir to a writable folder, or use the system's own toolkit.",
      .checks = {{{Subject::ClusterPolicy}, findLockedInstallDir, {Kind::Node}},
                 {{Subject::ClusterPolicy}, findLockedConfig, {Kind::Node}}},
      .onHostFacts = true,
  };
}

}  // namespace preflight::rules
