#include "sources/probe/collectors.hpp"

namespace preflight::probe {

Processes readProcesses(Root& root) {
  const auto names = root.list("/proc");
  // Under hidepid, only our own are listed.
  if (!names || !root.read("/proc/1/comm")) return std::nullopt;
  std::vector<Process> processes;
  // Processes come and go, which is no trouble worth telling.
  Root quiet = root;
  for (const auto& id : *names) {
    if (!isDigits(id)) continue;
    const auto folder = "/proc/" + id;
    Process process{quiet.line(folder + "/comm").value_or("")};
    if (!isOneOf(process.name, {"containerd", "containerd-shim", "kubelet", "kubelite", "nv-fabricmanage",
                                "nvidia-toolkit", "nvidia-ctk-inst"}))
      continue;
    const auto commandLine = quiet.read(folder + "/cmdline").value_or("");
    for (const auto word : split(commandLine, '\0')) process.arguments.emplace_back(word);
    process.nested = contains(settingIn(quiet.read(folder + "/status").value_or(""), "NSpid", ':'), "\t");
    processes.push_back(std::move(process));
  }
  return processes;
}

}  // namespace preflight::probe
