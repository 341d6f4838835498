#include "sources/probe/probe.hpp"

#include <unistd.h>

#include "io/system/error.hpp"
#include "io/system/system.hpp"
#include "sources/probe/collectors.hpp"

namespace preflight::probe {
namespace {

constexpr std::size_t kMostTroubles = 8;

// In a pod, /proc/sys/kernel/hostname is the pod's own, whichever /proc it is read through.
std::string hostName(Root root, const std::string& folder) {
  std::array<char, 256> own{};
  gethostname(own.data(), own.size() - 1);
  // The kubelet, too, puts the name in lower case.
  for (const auto* file : {"/etc/hostname", "/proc/sys/kernel/hostname"}) {
    if (auto name = lowercase(root.line(file).value_or("")); folder != "/" && isDnsName(name)) return name;
  }
  if (auto name = lowercase(own.data()); isDnsName(name)) return name;
  throw UserError("the host's name is no name for a node; give one with --node");
}

// The largest fact becomes unknown, until the rest fit. The list of troubles goes first.
void shrinkToFit(Json& document) {
  const auto size = [](const Json& part) { return dump(part).size(); };
  while (size(document) > host_format::kLargestDocument) {
    if (document.erase("unread") > 0) continue;
    Json& facts = document["facts"];
    facts.erase(std::max_element(facts.begin(), facts.end(), [&](auto& a, auto& b) { return size(a) < size(b); }));
  }
}

}  // namespace

Json probeHost(const std::string& folder, const std::string& node) {
  Root root(folder);
  Json document = {{"apiVersion", host_format::kApiVersion},
                   {"kind", host_format::kKind},
                   {"metadata", {{"name", node.empty() ? hostName(root, folder) : node}}},
                   {"time", formatTime(currentTime())}};
  if (const auto boot = root.line("/proc/sys/kernel/random/boot_id"); boot && isWord(*boot)) document["bootID"] = *boot;

  Json facts = Json::object();
  const Processes processes = readProcesses(root);
  collectKernel(root, facts);
  collectDevices(root, facts);
  collectRuntime(root, processes, facts);
  collectSoftware(root, processes, facts);
  collectPaths(root, facts);
  document["facts"] = std::move(facts);
  for (const auto& [path, why] : root.troubles()) {
    if (View(document)["unread"].entries().size() < kMostTroubles) document["unread"][clip(printable(path), 120)] = why;
  }
  shrinkToFit(document);
  return document;
}

bool sameFacts(View first, View second) {
  return first["bootID"] == second["bootID"] && first["facts"] == second["facts"];
}

}  // namespace preflight::probe
