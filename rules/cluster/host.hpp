#pragma once

#include "rules/base/host_format.hpp"
#include "rules/catalog/catalog.hpp"

namespace preflight::rules {

struct RuntimeHandler {
  std::string binary;
  std::optional<bool> present;
  auto operator<=>(const RuntimeHandler&) const = default;  // NOLINT(readability-implicit-bool-conversion)
};

// What the probe's facts come to, less all that may differ between like hosts: times and IDs. Equal hosts
// share one, so that their nodes can share a profile.
struct Host {
  using Texts = std::map<std::string, std::string, std::less<>>;

  bool probed = false;
  // The conclusions, by the names of host_format::kFactNames, and each path that operands mount. Missing means unknown.
  Texts facts;

  // The distinct architectures of its GPUs, with "" for an ID that the catalog lacks.
  Strings families;
  // Those on the PCI bus that the nvidia driver holds.
  std::int64_t gpuCount = 0;
  Strings modules;
  std::string moduleVersion;
  // Why the kernel demands signed modules, if it does.
  std::string signing;
  // "program", "broken" or "unknown" for each folder that has an nvidia-smi.
  Texts smi;
  // Versions, with "" for a file that gives none.
  Strings libraries;
  // Of a toolkit that the operator installed.
  std::string toolkitFolder;
  std::string containerdOnPath;
  bool docker = false;
  bool stockConfigDisablesCri = false;

  // The kubelet's containerd. The ID is "probed", since no row of the catalog need have its socket.
  Layout layout;
  // "kubelet", "socket" for another's, "link" or "missing". Empty unless the kubelet's own is known.
  Texts sockets;
  Strings imports;
  std::string defaultRuntime;
  // Those with "nvidia" in their name or their binary's.
  std::map<std::string, RuntimeHandler, std::less<>> handlers;
  // "rw", "ro", "noexec" or "unknown", for the folders where that changes.
  Texts folders;

  static Host of(View facts, const Catalog& catalog);

  bool knows(std::string_view name) const { return facts.contains(name); }
  std::string_view fact(std::string_view name) const { return valueIn(facts, name); }
  // The driver pod would find it and step aside, or may.
  bool hasOwnDriver() const { return isOneOf(fact("hostDriver"), {"working", "installed"}); }
  bool hasSmiIn(std::string_view folder) const { return valueIn(smi, folder) == "program"; }
  std::string_view socketState(std::string_view path) const { return valueIn(sockets, path); }
  // Empty if it is unknown.
  std::string_view accessTo(std::string_view folder) const;

  auto operator<=>(const Host&) const = default;  // NOLINT(readability-implicit-bool-conversion)

 private:
  static std::string_view valueIn(const Texts& texts, std::string_view key);
};

// Why a HostFacts document cannot be believed; else empty. Completes "The HostFacts of NAME ...".
std::string faultOfHostFacts(View document);

}  // namespace preflight::rules
