#include "sources/manifest/folder.hpp"

#include <deque>
#include <filesystem>
#include <set>

#include "io/system/error.hpp"

namespace preflight::manifest {

bool Exclusions::covers(std::string_view path) const {
  return std::ranges::any_of(globs, [&](std::string glob) {
    if (glob.starts_with("./")) glob.erase(0, 2);
    if (glob.ends_with('/')) glob.pop_back();
    const auto whole = fmt::format("/{}/", path);
    // A ** may stand for no folder at all.
    return matchesGlob(whole, fmt::format("*/{}/*", glob)) ||
           matchesGlob(whole, fmt::format("*/{}/*", replaceAll(glob, "**/", "")));
  });
}

bool isManifestName(std::string_view name) {
  const auto lower = lowercase(name);
  return lower.ends_with(".yaml") || lower.ends_with(".yml") || lower.ends_with(".json");
}

Strings filesAt(const std::string& path, bool (*wanted)(std::string_view), const Exclusions& excluded) {
  namespace fs = std::filesystem;
  std::error_code error;
  if (path == "-" || !fs::is_directory(path, error)) return {path};
  Strings files;
  std::set<fs::path> seen;
  const std::string top = fs::canonical(path, error).string() + "/";
  for (std::deque<fs::path> folders{path}; !folders.empty();) {
    const fs::path folder = std::move(folders.front());
    folders.pop_front();
    const fs::path real = fs::canonical(folder, error);
    // A link back up is a loop too, and would bring in all that lies beside the folder.
    const bool above = folder != path && (real == "/" || top.starts_with(real.string() + "/"));
    if (above || !seen.insert(real).second) continue;
    std::vector<fs::path> links;
    for (fs::directory_iterator entry(folder, error); !error && entry != fs::end(entry); entry.increment(error)) {
      std::error_code ignored;
      const std::string name = entry->path().string();
      const std::string base = entry->path().filename().string();
      // A glob may spell out the given path, but does not match that alone.
      const bool left = excluded.covers(name.substr(path.size())) || (excluded.covers(name) && !excluded.covers(path));
      if (base.starts_with('.') || left) continue;
      if (entry->is_directory(ignored)) {
        entry->is_symlink(ignored) ? links.push_back(entry->path()) : folders.push_front(entry->path());
      } else if (wanted(base) && entry->is_regular_file(ignored)) {
        files.push_back(name);
      }
    }
    if (error && folder == path) throw UserError(fmt::format("{}: cannot be read: {}", path, error.message()));
    // It is named like a file that cannot be read.
    if (error) files.push_back(folder.string());
    // Links come last, so that a folder goes by its real name.
    std::ranges::sort(links);
    folders.insert(folders.end(), links.begin(), links.end());
  }
  std::ranges::sort(files);
  return files;
}

}  // namespace preflight::manifest
