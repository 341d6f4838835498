#include <set>

#include "sources/probe/collectors.hpp"

namespace preflight::probe {
namespace {

// What operands mount and cannot create. rules/data/hosts.json says which of them needs which.
constexpr auto kMountedPaths = std::to_array<std::string_view>(
    {"/etc/yum.repos.d/redhat.repo", "/etc/pki/entitlement", "/etc/rhsm", "/etc/zypp/credentials.d",
     "/sys/devices/system/memory/auto_online_blocks", "/sys/module/firmware_class/parameters/path", "/sys/class/dmi/id",
     "/lib/modules", "/dev/vfio", "/var/log", "/sys/fs/cgroup", "/var/lib/kubelet/pod-resources",
     "/etc/kubernetes/node-feature-discovery/features.d"});

void collectMountedPaths(Root& root, Json& facts) {
  for (const auto path : kMountedPaths) {
    const FileInfo entry = root.at(path);
    // A path in a file system that the probe was not given is not missing.
    const auto top = path.substr(0, path.find('/', 1));
    const bool seen = top == "/lib" || !root.list(top).value_or(Strings()).empty();
    if (!entry.known() || (entry.absent() && !seen)) continue;
    facts["paths"][std::string(path)] =
        entry.absent() ? "missing" : (entry.type == FileInfo::Type::Folder ? "folder" : "file");
  }
  if (const auto names = root.list("/etc/pki/entitlement"))
    facts["entitled"] = std::ranges::any_of(*names, [](const std::string& name) { return name.ends_with(".pem"); });
}

// The value of the longest key that the path lies in.
std::string accessAt(const Mounts& mounts, std::string_view path) {
  for (; !path.empty(); path = path.substr(0, path.rfind('/'))) {
    if (const auto found = mounts.find(path); found != mounts.end()) return found->second;
  }
  return mounts.contains("/") ? mounts.at("/") : "";
}

// The folders whose access may differ from their parent's, by the names that a policy would give them.
std::set<std::string> placesOfNote(Root& root, const Mounts& mounts, Mounts& folders) {
  std::set<std::string> places;
  for (const auto surveyed : host_format::kSurveyedFolders) {
    const FileInfo entry = root.at(surveyed);
    const auto links = entry.absent() ? Strings() : root.list(surveyed, true);
    if (!links) folders.emplace(surveyed, "unknown");
    places.emplace(surveyed);
    const auto inside = [&](std::string_view name) {
      return fmt::format("{}/{}", surveyed == "/" ? "" : surveyed, name);
    };
    for (const auto& name : links.value_or(Strings())) {
      Root quiet = root;
      if (quiet.at(inside(name)).type == FileInfo::Type::Folder) places.insert(inside(name));
    }
    for (const auto& [point, access] : mounts) {
      const auto slash = point.rfind('/');
      if (point != "/" && slash != std::string::npos && point.substr(0, std::max<std::size_t>(slash, 1)) == entry.path)
        places.insert(inside(point.substr(slash + 1)));
    }
  }
  return places;
}

// The host's own mounts decide. statfs and access would describe the probe's.
void collectFolders(Root& root, Json& facts) {
  const Mounts mounts = parseMounts(root.read("/proc/1/mountinfo", Root::kLargeFile).value_or(""));
  if (!mounts.contains("/")) return;
  Mounts folders;
  auto places = placesOfNote(root, mounts, folders);
  if (const auto config = View(facts)["config"].str(); !config.empty())
    places.emplace(config.substr(0, config.rfind('/')));
  for (const auto& place : places) {
    if (!isPlainPath(place) || isOneOf(place, {"/dev", "/proc", "/sys"}) || folders.contains(place)) continue;
    // A mount point is not looked at: it may be a server that does not answer.
    const auto path = mounts.contains(place) ? place : root.at(place).path;
    const auto access = path.empty() ? "unknown" : accessAt(mounts, path);
    if (access != accessAt(folders, place)) folders.emplace(place, access);
  }
  facts["folders"] = folders;
}

}  // namespace

void collectPaths(Root& root, Json& facts) {
  collectMountedPaths(root, facts);
  collectFolders(root, facts);
}

}  // namespace preflight::probe
