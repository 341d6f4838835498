#include "rules/predict/toolkit_paths.hpp"

namespace preflight::rules {
namespace {

// Each generation of the operator tells the toolkit in its own way; the toolkit prefers them in this order.
std::string fileNameFor(View env, std::string_view flag, std::string_view generic, std::string_view specific) {
  std::string path;
  const auto arguments = split(env.named("RUNTIME_ARGS")["value"].str(), ' ');
  if (const auto found = std::ranges::find(arguments, flag); arguments.end() - found > 1) path = *std::next(found);
  if (path.empty()) path = env.named(generic)["value"].str();
  if (path.empty()) path = env.named(specific)["value"].str();
  return path.substr(path.rfind('/') + 1);
}

}  // namespace

std::string normalPath(std::string_view path) {
  if (!path.starts_with('/')) return std::string(path);
  auto parts = split(path, '/');
  std::erase(parts, ".");
  const std::string normal = fmt::format("/{}", join(parts, "/"));
  return normal.starts_with("/var/run/") ? normal.substr(4) : normal;
}

const Layout& layoutOf(const Catalog& catalog, const NodeProfile& node) {
  const Layout& usual = catalog.layout(node.externalRuntime ? std::string_view("stock") : node.distribution);
  const Host& host = node.host();
  if (!host.knows("socket") || node.runtime != "containerd" || host.socketState(usual.socket) == "kubelet")
    return usual;
  const auto row = std::ranges::find(catalog.layouts, host.layout.socket, &Layout::socket);
  return row != catalog.layouts.end() ? *row : host.layout;
}

const Layout* foreignLayout(const Catalog& catalog, const Layout& own, std::string_view path) {
  const auto owns = [&](const Layout& layout) {
    return std::ranges::any_of(layout.markers, [&](const auto& marker) { return contains(path, marker); });
  };
  const auto found = std::ranges::find_if(catalog.layouts, owns);
  return found == catalog.layouts.end() || owns(own) ? nullptr : &*found;
}

NodeSet containerdTargets(const Context& context) {
  if (!context.policy().configuresRuntime()) return {};
  return context.targets(kToolkit).where([](const NodeProfile& node) { return node.runtime == "containerd"; });
}

std::string socketOf(const Context& context) {
  const auto socket = context.policy().value("toolkit", kSocketVariable);
  return socket.empty() ? context.catalog().layout("stock").socket : normalPath(socket);
}

std::string configOf(const Context& context) {
  auto config = context.policy().value("toolkit", kConfigVariable);
  if (config.empty() && context.release().has(Trait::RuntimeVariables))
    config = context.policy().value("toolkit", "RUNTIME_CONFIG");
  return normalPath(config);
}

bool hasFileSource(const Policy& policy) {
  // The toolkit prefers the plural, to which the operator does not add /host, and takes the first source that answers.
  const auto plural = policy.value("toolkit", "RUNTIME_CONFIG_SOURCES");
  return plural.empty() ? trim(policy.value("toolkit", kSourceVariable)).starts_with("file=")
                        : trim(plural).starts_with("file=/host/");
}

std::string ownConfigOf(const Catalog& catalog, const NodeSet& nodes) {
  const auto configs = nodes.by([&](const NodeProfile& node) {
    const Layout& layout = layoutOf(catalog, node);
    const std::string& directory = node.dataDir.empty() ? layout.dataDir : node.dataDir;
    return layout.ownConfig.empty() || !directory.starts_with('/') ? "" : normalPath(directory + layout.ownConfig);
  });
  return configs.size() == 1 && configs.begin()->second.count() == nodes.count() ? configs.begin()->first : "";
}

std::string probedConfigOf(const NodeSet& nodes) {
  const auto configs = nodes.by([](const NodeProfile& node) { return node.host().fact("config"); });
  return configs.size() == 1 && configs.begin()->second.count() == nodes.count() ? configs.begin()->first : "";
}

bool dialsSocket(const Catalog& catalog, View env, const Version& toolkit) {
  auto mode = env.named("RUNTIME_RESTART_MODE")["value"].str();
  if (mode.empty() && !catalog.has(Trait::DropsOldRestartMode, toolkit))
    mode = env.named("CONTAINERD_RESTART_MODE")["value"].str();
  return !isOneOf(mode, {"none", "systemd"});
}

bool socketIsWrong(const Catalog& catalog, const NodeProfile& node, std::string_view socket) {
  if (const auto state = node.host().socketState(socket); node.host().knows("socket") && state != "link")
    return state != "kubelet";
  const Layout& layout = layoutOf(catalog, node);
  if (layout.id != "stock") return socket != layout.socket;
  // Elsewhere the socket can be anywhere, so only another distribution's is known to be wrong.
  return socket != layout.socket &&
         std::ranges::find(catalog.layouts, socket, &Layout::socket) != catalog.layouts.end();
}

bool socketFaultIsCertain(const Catalog& catalog, const NodeSet& targets, const NodeSet& wrong,
                          std::string_view socket) {
  const auto& needed = layoutOf(catalog, wrong.first()).socket;
  return targets.all([&](const NodeProfile& node) { return layoutOf(catalog, node).socket == needed; }) &&
         wrong.any([&](const NodeProfile& node) {
           const Layout& layout = layoutOf(catalog, node);
           const auto state = node.host().socketState(socket);
           if (node.inContainer || state == "socket") return false;
           // A path that the probe does not know may be another name for the right one.
           const bool anywhere = node.host().knows("socket") && isOneOf(layout.id, {"stock", "probed"});
           return state == "missing" || (!anywhere && layout.confidence == Confidence::High);
         });
}

std::optional<ToolkitMounts> ToolkitMounts::of(View pod) {
  const View container = pod.at("spec.containers").named(kToolkitContainer);
  const View env = container["env"];
  if (!container.present() || isTrue(env.named("ENABLE_NRI_PLUGIN")["value"].str())) return std::nullopt;
  const View volumes = pod.at("spec.volumes");
  const auto listed = volumes.items();
  for (std::size_t index = 0; index < listed.size(); ++index) {
    const View volume = listed[index];
    const auto directory = volume.at("hostPath.path").str();
    if (volume["name"].str() != "containerd-socket" || directory.empty()) continue;
    const auto file = fileNameFor(env, "--socket", "RUNTIME_SOCKET", kSocketVariable);
    return ToolkitMounts{
        .socket = normalPath(fmt::format("{}/{}", directory, file.empty() ? "containerd.sock" : file)),
        .socketPointer = fmt::format("/spec/volumes/{}/hostPath/path", index),
        .socketPath = fmt::format("spec.volumes[{}].hostPath.path", index),
        .configFile = fileNameFor(env, "--config", "RUNTIME_CONFIG", kConfigVariable),
        .installDir = std::string(volumes.named("toolkit-install-dir").at("hostPath.path").str()),
        .runtimeClass = std::string(env.named("CONTAINERD_RUNTIME_CLASS")["value"].str()),
    };
  }
  return std::nullopt;
}

}  // namespace preflight::rules
