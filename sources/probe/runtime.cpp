#include <set>

#include "sources/probe/containerd_config.hpp"

namespace preflight::probe {
namespace {

using host_format::kStockConfig;
using host_format::kStockSocket;

constexpr auto kUsualSockets =
    std::to_array<std::string_view>({kStockSocket, "/run/k3s/containerd/containerd.sock",
                                     "/var/snap/microk8s/common/run/containerd.sock", "/run/k0s/containerd.sock"});

std::vector<const Process*> hostProcesses(const std::vector<Process>& all,
                                          std::initializer_list<std::string_view> names) {
  std::vector<const Process*> found;
  for (const auto& process : all) {
    if (!process.nested && !process.arguments.empty() && isOneOf(process.name, names)) found.push_back(&process);
  }
  return found;
}

// Where a socket really is, or empty. One that may not be looked at is taken as it is written.
std::string socketAt(Root& root, std::string_view address) {
  if (address.starts_with("unix://")) address.remove_prefix(7);
  if (!isPlainPath(address)) return {};
  const FileInfo entry = root.at(address);
  if (!entry.known()) return std::string(address.substr(address.starts_with("/var/run/") ? 4 : 0));
  return entry.type == FileInfo::Type::Socket && isPlainPath(entry.path) ? entry.path : "";
}

// MicroK8s keeps them in a file. k3s has no kubelet process at all.
std::optional<Strings> kubeletArguments(Root& root, const std::vector<Process>& processes) {
  const auto kubelets = hostProcesses(processes, {"kubelet", "kubelite"});
  if (kubelets.size() != 1) return std::nullopt;
  if (kubelets.front()->name == "kubelet") return kubelets.front()->arguments;
  auto text = root.read("/var/snap/microk8s/current/args/kubelet");
  if (!text) return std::nullopt;
  text = replaceAll(replaceAll(*text, "${SNAP_COMMON}", "/var/snap/microk8s/common"), "\n", " ");
  const auto words = split(*text, ' ');
  return Strings(words.begin(), words.end());
}

std::string kubeletSocket(Root& root, const Strings& arguments) {
  auto endpoint = flagIn(arguments, {"container-runtime-endpoint"});
  if (!endpoint.empty()) return socketAt(root, endpoint);
  if (const auto config = flagIn(arguments, {"config"}); config.starts_with('/'))
    endpoint = settingIn(root.read(config).value_or(""), "containerRuntimeEndpoint", ':');
  return socketAt(root, endpoint);
}

// The shims of Kubernetes' pods are the best evidence, since a kubelet's files may have changed since it started.
std::string findSocket(Root& root, const std::vector<const Process*>& shims, const std::optional<Strings>& kubelet) {
  std::set<std::string> addresses;
  for (const auto* shim : shims) addresses.insert(flagIn(shim->arguments, {"address"}));
  std::set<std::string> sockets;
  for (const auto& address : addresses) sockets.insert(socketAt(root, address));
  sockets.erase("");
  const auto stated = kubelet ? kubeletSocket(root, *kubelet) : "";
  // Shims outlive a move to another containerd, so the two must not disagree.
  if (stated.empty()) return sockets.size() == 1 ? *sockets.begin() : "";
  return sockets.empty() || sockets.contains(stated) ? stated : "";
}

std::string findConfig(Root& root, const std::vector<Process>& processes, const std::vector<const Process*>& shims,
                       const std::string& socket) {
  for (const auto* daemon : hostProcesses(processes, {"containerd"})) {
    auto path = flagIn(daemon->arguments, {"c", "config"});
    auto address = flagIn(daemon->arguments, {"a", "address"});
    // k3s' containerd erases its arguments, and so looks like a stock one.
    if (path.empty() && address.empty() && contains(socket, "/k3s/")) continue;
    if (path.empty()) path = kStockConfig;
    if (!isPlainPath(path)) continue;
    if (address.empty()) address = readContainerdConfig(root, path).value_or(ContainerdConfig()).address;
    if (socketAt(root, address.empty() ? kStockSocket : address) == socket) return path;
  }
  // Its shims lie in DATA/data/HASH/bin.
  for (const auto* shim : shims) {
    const std::string& program = shim->arguments.front();
    const auto data = program.rfind("/data/");
    auto path = program.substr(0, data) + "/agent/etc/containerd/config.toml";
    if (data != std::string::npos && isPlainPath(path) && !root.at(path).absent()) return path;
  }
  return {};
}

void collectSockets(Root& root, const std::string& socket, Json& facts) {
  const FileInfo own = socket.empty() ? FileInfo() : root.at(socket);
  for (const auto path : kUsualSockets) {
    const FileInfo entry = root.at(path);
    const bool same = entry.type == FileInfo::Type::Socket && own.known() && entry.identity == own.identity;
    if (!entry.known()) continue;
    // A pod that mounts a link's folder cannot follow it out of there.
    facts["sockets"][std::string(path)] =
        entry.link ? "link" : (entry.type != FileInfo::Type::Socket ? "missing" : (same ? "kubelet" : "socket"));
  }
}

void collectHandlers(Root& root, const std::string& path, Json& facts) {
  const auto config = readContainerdConfig(root, path);
  if (!config) return;
  if (std::ranges::all_of(config->imports, isPlainPath)) facts["imports"] = config->imports;
  if (!config->whole) return;
  if (isWord(config->defaultRuntime)) facts["defaultRuntime"] = config->defaultRuntime;
  Json handlers = Json::object();
  for (const auto& [name, binary] : config->handlers) {
    if (!contains(name, "nvidia") && !contains(binary, "nvidia")) continue;
    if (!isWord(name)) return;
    Json& handler = handlers[name] = Json::object();
    if (isPlainPath(binary) || isWord(binary)) handler["binary"] = binary;
    // A bare name goes by containerd's own PATH, which no open file shows.
    if (const FileInfo entry = isPlainPath(binary) ? root.at(binary) : FileInfo(); entry.known())
      handler["present"] = entry.isProgram();
  }
  facts["handlers"] = std::move(handlers);
}

void collectOtherRuntimes(Root& root, Json& facts) {
  if (const auto program = findProgram(root, "containerd")) facts["containerdOnPath"] = *program;
  if (const auto program = findProgram(root, "dockerd")) facts["docker"] = !program->empty();
  if (const auto stock = readContainerdConfig(root, std::string(kStockConfig)))
    facts["stockConfigDisablesCri"] = stock->disablesCri;
}

}  // namespace

void collectRuntime(Root& root, const Processes& processes, Json& facts) {
  collectOtherRuntimes(root, facts);
  if (!processes) return;
  const auto kubelet = kubeletArguments(root, *processes);
  if (const auto folder = kubelet ? flagIn(*kubelet, {"root-dir"}) : "?"; folder.empty() || isPlainPath(folder))
    facts["kubeletRoot"] = folder.empty() ? "/var/lib/kubelet" : folder;

  auto shims = hostProcesses(*processes, {"containerd-shim"});
  std::erase_if(shims, [](const Process* shim) { return flagIn(shim->arguments, {"namespace"}) != "k8s.io"; });
  const auto socket = findSocket(root, shims, kubelet);
  collectSockets(root, socket, facts);
  if (socket.empty()) return;
  facts["socket"] = socket;
  const auto config = findConfig(root, *processes, shims, socket);
  if (config.empty()) return;
  facts["config"] = config;
  collectHandlers(root, config, facts);
}

}  // namespace preflight::probe
