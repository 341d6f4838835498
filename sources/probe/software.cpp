#include <set>

#include "sources/probe/collectors.hpp"

namespace preflight::probe {
namespace {

using host_format::kDriverRoot;

constexpr auto kLibraryFolders = std::to_array<std::string_view>(
    {"/usr/lib/x86_64-linux-gnu", "/usr/lib/aarch64-linux-gnu", "/usr/lib64", "/usr/lib", "/lib/x86_64-linux-gnu",
     "/lib/aarch64-linux-gnu", "/lib64", "/usr/local/lib", "/usr/lib/wsl/lib", "/home/kubernetes/bin/nvidia/lib64",
     "/var/lib/nvidia/lib64"});
constexpr std::size_t kMostLoaderFiles = 64;

// In a folder that is no host's root, every program would seem to be missing.
bool hasPrograms(Root& root) {
  return root.at("/usr/bin").type == FileInfo::Type::Folder || root.at("/bin").type == FileInfo::Type::Folder;
}

Strings libraryFolders(Root& root) {
  Strings folders(kLibraryFolders.begin(), kLibraryFolders.end());
  Strings files{"/etc/ld.so.conf"};
  for (const auto& name : root.list("/etc/ld.so.conf.d").value_or(Strings())) {
    if (name.ends_with(".conf") && files.size() < kMostLoaderFiles) files.push_back("/etc/ld.so.conf.d/" + name);
  }
  for (const auto& file : files) {
    const auto text = root.read(file).value_or("");
    for (const auto line : split(text, '\n')) {
      const bool other = contains(line, "i386") || contains(line, "i686") || contains(line, "lib32") ||
                         contains(line, "stubs") || line.starts_with(kDriverRoot);
      if (isPlainPath(line) && !other && folders.size() < 4 * kMostLoaderFiles) folders.emplace_back(line);
    }
  }
  return folders;
}

// The versions that NAME.so.1 resolves to, with "" for a file whose name gives none. Other versions beside it may be
// litter. Null if none is found and a folder could not be searched.
Json libraryVersions(Root& root, const Strings& folders, std::string_view name) {
  std::set<std::string> versions;
  bool whole = true;
  for (const auto& folder : folders) {
    const FileInfo library = root.at(fmt::format("{}/{}.so.1", folder, name));
    // Google's folders are often closed to other users, and the loader does not look there.
    whole = whole && (library.known() || folder.ends_with("/nvidia/lib64"));
    if (library.type != FileInfo::Type::File || library.empty) continue;
    const auto version = library.path.substr(std::min(library.path.rfind(".so."), library.path.size() - 4) + 4);
    versions.insert(isVersion(version) ? version : "");
  }
  return whole || !versions.empty() ? Json(versions) : Json();
}

void collectDriver(Root& root, const Strings& folders, Json& facts) {
  facts["smi"] = Json::object();
  for (const auto folder : host_format::kSmiFolders) {
    const FileInfo program = root.at(fmt::format("{}/nvidia-smi", folder));
    if (program.type == FileInfo::Type::Missing) continue;
    const bool unknown = !program.known() || program.type == FileInfo::Type::Other;
    facts["smi"][std::string(folder)] = unknown ? "unknown" : (program.isProgram() ? "program" : "broken");
  }
  if (Json versions = libraryVersions(root, folders, "libnvidia-ml"); !versions.is_null())
    facts["libraries"] = std::move(versions);

  // A container's root, whose links are its own.
  std::optional<Root> inner = root.inner(kDriverRoot);
  const Json versions = inner
                            ? libraryVersions(*inner, {kLibraryFolders.begin(), kLibraryFolders.end()}, "libnvidia-ml")
                            : (root.at(kDriverRoot).absent() ? Json::array() : Json());
  if (!versions.is_null()) facts["operatorLibraries"] = versions;
}

bool runs(const std::vector<Process>& processes, std::initializer_list<std::string_view> names) {
  return std::ranges::any_of(processes, [&](const Process& process) { return isOneOf(process.name, names); });
}

void collectToolkits(Root& root, const Strings& folders, const Processes& processes, Json& facts) {
  if (const auto program = findProgram(root, "nvidia-container-runtime")) facts["toolkit"] = *program;
  const Json versions = libraryVersions(root, folders, "libnvidia-container");
  if (versions.size() == 1 && isVersion(View(versions[0]).str())) facts["toolkitVersion"] = versions[0];

  // Another installDir shows in the handlers that it made.
  std::string folder(host_format::kToolkitFolder);
  for (const auto& [name, handler] : View(facts)["handlers"].entries()) {
    const auto binary = handler["binary"].str();
    if (contains(binary, "/toolkit/nvidia-")) folder = binary.substr(0, binary.rfind('/'));
  }
  const auto config = folder + "/.config/nvidia-container-runtime/config.toml";
  if (root.at(config).type == FileInfo::Type::Missing) {
    facts["operatorToolkit"] = Json::object();
    return;
  }
  const Json file = readToml(root, config);
  const auto driverRoot = View(file).at("nvidia-container-cli.root").str();
  if (file.is_null() || (!driverRoot.empty() && !isPlainPath(driverRoot))) return;
  facts["operatorToolkit"] = {{"folder", folder}, {"driverRoot", driverRoot.empty() ? "/" : driverRoot}};
  if (processes) facts["operatorToolkit"]["running"] = runs(*processes, {"nvidia-toolkit", "nvidia-ctk-inst"});
}

void collectFabricManager(Root& root, const Processes& processes, Json& facts) {
  const auto program = findProgram(root, "nv-fabricmanager");
  if (processes && runs(*processes, {"nv-fabricmanage"})) {
    facts["fabricManager"] = "running";
  } else if (processes && program) {
    facts["fabricManager"] = program->empty() ? "missing" : "stopped";
  }
}

void collectGlibc(Root& root, Json& facts) {
  constexpr std::string_view banner = "release version ";
  for (const auto folder : kLibraryFolders) {
    // A 32-bit one may lie in the later folders, so the first decides.
    const auto path = fmt::format("{}/libc.so.6", folder);
    if (root.at(path).absent()) continue;
    const auto bytes = root.read(path, Root::kLargeFile).value_or("");
    const auto at = bytes.find(banner);
    auto version = at == std::string::npos ? "" : bytes.substr(at + banner.size(), 16);
    version = version.substr(0, version.find_first_not_of("0123456789."));
    if (version.ends_with('.')) version.pop_back();
    if (isVersion(version)) facts["glibc"] = version;
    return;
  }
}

}  // namespace

std::optional<std::string> findProgram(Root& root, std::string_view name) {
  bool whole = hasPrograms(root);
  for (const auto folder : host_format::kPathFolders) {
    auto path = fmt::format("{}/{}", folder, name);
    const FileInfo entry = root.at(path);
    if (entry.isProgram()) return path;
    whole = whole && entry.known() && entry.type != FileInfo::Type::Other;
  }
  return whole ? std::optional("") : std::nullopt;
}

void collectSoftware(Root& root, const Processes& processes, Json& facts) {
  if (!hasPrograms(root)) return root.noteTrouble("/usr/bin", "missing, so this may be no host's root");
  const Strings folders = libraryFolders(root);
  collectDriver(root, folders, facts);
  collectToolkits(root, folders, processes, facts);
  collectFabricManager(root, processes, facts);
  collectGlibc(root, facts);
}

}  // namespace preflight::probe
