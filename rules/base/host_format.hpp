#pragma once

#include <array>
#include <chrono>
#include <string_view>

// What the probe, which writes HostFacts, and the rules, which read them, agree on. docs/probe.md has the format.
namespace preflight::host_format {

inline constexpr std::string_view kApiVersion = "gpu-preflight/v1";
inline constexpr std::string_view kKind = "HostFacts";
// All that a termination message keeps.
inline constexpr std::size_t kLargestDocument = 4096;
// How long facts from a pod hold once nothing watches the host any more.
inline constexpr std::chrono::seconds kLifetime{60};

// Where the operator's driver pod mounts its own root, and where its toolkit goes.
inline constexpr std::string_view kDriverRoot = "/run/nvidia/driver";
inline constexpr std::string_view kToolkitFolder = "/usr/local/nvidia/toolkit";
inline constexpr std::string_view kStockSocket = "/run/containerd/containerd.sock";
inline constexpr std::string_view kStockConfig = "/etc/containerd/config.toml";

// The PATH of the operator's pods, which they keep when they run a program of the host's.
inline constexpr auto kPathFolders =
    std::to_array<std::string_view>({"/usr/local/sbin", "/usr/local/bin", "/usr/sbin", "/usr/bin", "/sbin", "/bin"});

// A stored document is silent about the folders of these two lists where there was nothing to tell. So neither list
// may grow within this format.
inline constexpr auto kSmiFolders = std::to_array<std::string_view>(
    {"/usr/local/sbin", "/usr/local/bin", "/usr/sbin", "/usr/bin", "/sbin", "/bin", "/opt/bin", "/usr/lib/wsl/lib",
     "/home/kubernetes/bin/nvidia/bin", "/var/lib/nvidia/bin", "/run/nvidia/driver", "/run/nvidia/driver/usr/bin",
     "/run/nvidia/driver/usr/sbin", "/run/nvidia/driver/bin", "/run/nvidia/driver/sbin"});
// Every link and mount point directly in these is followed.
inline constexpr auto kSurveyedFolders = std::to_array<std::string_view>(
    {"/", "/data", "/etc", "/etc/containerd", "/etc/kubernetes", "/home", "/home/kubernetes", "/home/kubernetes/bin",
     "/opt", "/opt/nvidia", "/srv", "/usr", "/usr/local", "/usr/local/nvidia", "/var", "/var/lib", "/var/lib/nvidia",
     "/var/nvidia"});

// What rules conclude from the facts, by the names that rows of the catalog ask for.
inline constexpr auto kFactNames = std::to_array<std::string_view>(
    {"gpuOnBus",         "gpuHolder",       "nvSwitch",       "iommu",      "nouveau",
     "signatures",       "module",          "moduleType",     "hostDriver", "hostLibraries",
     "hostToolkit",      "leftoverToolkit", "fabricManager",  "glibc",      "containerdOnPath",
     "secondContainerd", "socket",          "config",         "handlers",   "kubeletRoot",
     "entitled",         "folders",         "featuresFolder", "gpuDevices", "infinibandModules"});

}  // namespace preflight::host_format
