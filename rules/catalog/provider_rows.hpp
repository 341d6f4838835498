#pragma once

#include <cstdint>
#include <map>

#include "rules/base/text.hpp"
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
  // For a node that has no plugin's pod, and offers nothing.
  std::string fix;
};

struct ProviderRows {
  std::vector<Provider> providers;
  std::vector<NodeImage> nodeImages;
  // Globs of the names under which sharing schedulers offer NVIDIA GPUs.
  Strings otherResources;
  std::map<std::string, std::int64_t, std::less<>> gpusByInstanceType;

  // Takes a Pod or a pod template. Null if it is none of them.
  const Provider* providerOf(View pod) const;
  // 0 if the type is not known.
  std::int64_t gpusOf(std::string_view instanceType) const;
};

class Field;
ProviderRows readProviderRows(const Field& catalog);

}  // namespace preflight::rules
