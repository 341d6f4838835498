#include "sources/probe/containerd_config.hpp"

#include <deque>
#include <set>

#include "sources/probe/toml.hpp"

namespace preflight::probe {
namespace {

constexpr std::size_t kMostConfigFiles = 64;

std::string folderOf(const std::string& path) {
  return path.substr(0, path.rfind('/'));
}

Strings importsOf(View file, const std::string& path) {
  Strings globs;
  for (const View item : file["imports"].items()) {
    const auto glob = item.str().substr(item.str().starts_with("./") ? 2 : 0);
    globs.push_back(glob.starts_with('/') ? std::string(glob) : fmt::format("{}/{}", folderOf(path), glob));
  }
  return globs;
}

// Only a glob in the last element is followed.
std::optional<Strings> filesMatching(Root& root, const std::string& glob) {
  if (!contains(glob, "*")) return Strings{glob};
  const auto folder = folderOf(glob);
  if (contains(folder, "*")) return std::nullopt;
  if (root.at(folder).absent()) return Strings();
  auto names = root.list(folder);
  if (!names) return std::nullopt;
  for (auto& name : *names) name = fmt::format("{}/{}", folder, name);
  std::erase_if(*names, [&](const std::string& path) { return !matchesGlob(path, glob); });
  return names;
}

// Later files win. Keys are merged, as containerd 2 does; 1.x would forget the handlers of earlier files.
void addFile(View file, ContainerdConfig& config) {
  // Version 4 of the config has moved the address into a plugin's table.
  for (const View server : {file["grpc"], file["plugins"]["io.containerd.server.v1.grpc"]}) {
    if (const auto address = server["address"].str(); !address.empty()) config.address = address;
  }
  for (const auto* name : {"cri", "io.containerd.grpc.v1.cri", "io.containerd.cri.v1.runtime"}) {
    config.disablesCri = config.disablesCri || file["disabled_plugins"].lists(name);
    const View settings = file["plugins"][name]["containerd"];
    if (const auto runtime = settings["default_runtime_name"].str(); !runtime.empty()) config.defaultRuntime = runtime;
    for (const auto& [handler, runtime] : settings["runtimes"].entries()) {
      std::string& binary = config.handlers[handler];
      if (const auto written = runtime.at("options.BinaryName").str(); !written.empty()) binary = written;
    }
  }
}

}  // namespace

Json readToml(Root& root, std::string_view path) {
  const auto text = root.read(path);
  Json file = text ? parseToml(*text) : Json();
  if (text && file.is_null()) root.noteTrouble(path, "broken TOML");
  return file;
}

std::optional<ContainerdConfig> readContainerdConfig(Root& root, const std::string& path) {
  const Json top = root.at(path).type == FileInfo::Type::Missing ? Json::object() : readToml(root, path);
  if (top.is_null()) return std::nullopt;
  ContainerdConfig config{.imports = importsOf(top, path), .defaultRuntime = "runc"};
  addFile(top, config);

  std::deque<std::string> pending(config.imports.begin(), config.imports.end());
  // containerd 2.2 imports this folder by default. Its version is not in any file, so the handlers there count.
  if (path == host_format::kStockConfig && !top.contains("imports"))
    pending.emplace_back("/etc/containerd/conf.d/*.toml");
  std::set<std::string> seen{root.at(path).path};
  for (std::size_t globs = 0; !pending.empty() && config.whole; pending.pop_front()) {
    const auto files = filesMatching(root, pending.front());
    config.whole = files && ++globs <= kMostConfigFiles && seen.size() + files->size() <= kMostConfigFiles;
    for (const auto& imported : config.whole ? *files : Strings()) {
      if (!seen.insert(root.at(imported).path).second) continue;
      const Json file = readToml(root, imported);
      config.whole = config.whole && !file.is_null();
      addFile(file, config);
      std::ranges::move(importsOf(file, imported), std::back_inserter(pending));
    }
  }
  return config;
}

}  // namespace preflight::probe
