#pragma once

#include "rules/base/host_format.hpp"
#include "rules/base/json.hpp"
#include "sources/probe/formats.hpp"
#include "sources/probe/root.hpp"

// Each collector adds the facts of one subject. What it cannot tell, it leaves out.
namespace preflight::probe {

struct Process {
  // As the kernel cuts it, at 15 characters.
  std::string name;
  Strings arguments;
  // In a container with its own process IDs, such as a kind node, whose paths are not the host's.
  bool nested = false;
};
// Only those that a collector looks for. Nothing if other users' processes are hidden.
using Processes = std::optional<std::vector<Process>>;
Processes readProcesses(Root& root);

// The first such program on the operands' PATH; empty if there is none.
std::optional<std::string> findProgram(Root& root, std::string_view name);
// Says so if the file is there but broken.
Json readToml(Root& root, std::string_view path);

void collectKernel(Root& root, Json& facts);
void collectDevices(Root& root, Json& facts);
void collectRuntime(Root& root, const Processes& processes, Json& facts);
// These two follow paths that collectRuntime has found.
void collectSoftware(Root& root, const Processes& processes, Json& facts);
void collectPaths(Root& root, Json& facts);

}  // namespace preflight::probe
