#pragma once

#include <cstdint>
#include <map>

#include "rules/base/text.hpp"
#include "rules/base/version.hpp"
#include "rules/base/view.hpp"

// What serves GPUs where the GPU Operator does not.
namespace preflight::rules {

// A program that runs as a DaemonSet. One of its containers matches a glob of each list.
struct Provider {
  // A helper is a program without which the GPUs still work.
  enum class Role { Plugin, Dra, Helper };
  std::string name;
  Role role = Role::Helper;
  Strings containers;
  // Of the last part of the image's path, which a mirror keeps.
  Strings images;
  // It mounts the driver itself, and so needs no NVIDIA runtime.
  bool bringsRuntime = false;
  // How to get its pod onto a node that it does not select.
  std::string toSelect;
};

// What a platform's nodes come with. They are known by a glob of their OS image in lower case, or of a label's key.
struct NodeImage {
  std::string osImage;
  std::string label;
  bool showsGpu = false;
  bool pluginOnHost = false;
  // The platform runs a plugin there, as a pod.
  bool bringsPlugin = false;
  // For a node that has no plugin's pod, and offers nothing.
  std::string fix;
};

struct InstanceType {
  std::int64_t gpus = 0;
  // "A10G", its architecture, and how Karpenter's label spells it.
  std::string model;
  std::string family;
  std::string karpenterName;
  // Empty for amd64.
  std::string cpu;
};

// What the nodes of one of Karpenter's node classes run, by globs of the image that the class names.
struct NodeClassImage {
  std::string kind;
  Strings images;
  // Empty if it is not known.
  std::string osImage;
  // Set if the image has NVIDIA's driver and runtime.
  std::string handler;
};

struct ProviderRows {
  std::vector<Provider> providers;
  std::vector<NodeImage> nodeImages;
  // Globs of the names under which sharing schedulers offer NVIDIA GPUs.
  Strings otherResources;
  // What pods ask a sharing scheduler for, and nodes need not list.
  Strings schedulerResources;
  // Globs of the keys of labels that name a node's pool.
  Strings poolLabels;
  // By name, in lower case.
  std::map<std::string, InstanceType, std::less<>> instanceTypes;
  std::vector<NodeClassImage> nodeClasses;
  // Globs of the instance types, families and categories that have GPUs, and of those whose GPUs are not NVIDIA's.
  Strings gpuTypeNames;
  Strings otherVendorTypeNames;
  // The oldest driver branch for each major version of CUDA.
  std::map<Version, std::uint32_t> cudaDrivers;

  // Takes a Pod or a pod template. Null if it is none of them.
  const Provider* providerOf(View pod) const;
  // Null if the type is not known to have GPUs.
  const InstanceType* instanceType(std::string_view name) const;
};

class Field;
ProviderRows readProviderRows(const Field& catalog);

}  // namespace preflight::rules
