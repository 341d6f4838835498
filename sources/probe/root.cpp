#include "sources/probe/root.hpp"

#include <dirent.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <climits>
#include <deque>

#include "io/system/error.hpp"

namespace preflight::probe {
namespace {

// The kernel's own limit.
constexpr int kMostLinks = 40;
constexpr std::size_t kMostNames = 100000;

std::string lastError() {
  return lowercase(std::generic_category().message(errno));
}

std::optional<std::string> linkIn(int folder, const std::string& name) {
  std::array<char, PATH_MAX> text{};
  const auto size = readlinkat(folder, name.c_str(), text.data(), text.size());
  return size > 0 ? std::optional(std::string(text.data(), static_cast<std::size_t>(size))) : std::nullopt;
}

// The steps that are still to take. Those that a link put there come first.
class Steps {
 public:
  explicit Steps(std::string_view path) {
    prepend(path);
    own_ = names_.size();
  }

  bool done() const { return names_.empty(); }
  bool pastOwn() const { return own_ == 0; }
  std::string next() {
    std::string name = std::move(names_.front());
    names_.pop_front();
    own_ = std::min(own_, names_.size());
    return name;
  }
  void prepend(std::string_view path) {
    Strings names;
    for (std::size_t from = 0, to = 0; from < path.size(); from = to + 1) {
      to = std::min(path.find('/', from), path.size());
      if (const auto name = path.substr(from, to - from); !isOneOf(name, {"", "."})) names.emplace_back(name);
    }
    names_.insert(names_.begin(), names.begin(), names.end());
  }
  std::string rest() const { return done() ? "" : "/" + join(names_, "/"); }

 private:
  std::deque<std::string> names_;
  std::size_t own_ = 0;
};

}  // namespace

Root::Root(const std::string& folder) : top_(open(AT_FDCWD, folder, O_PATH | O_DIRECTORY)) {
  if (!top_) throw UserError(fmt::format("{}: cannot be read as a host's root: {}", folder, lastError()));
}

Root::Handle Root::open(int folder, const std::string& name, int flags) {
  const int descriptor = openat(folder, name.c_str(), flags | O_CLOEXEC);
  if (descriptor < 0) return nullptr;
  return {new int(descriptor), [](const int* owned) {
            close(*owned);
            delete owned;
          }};
}

void Root::noteTrouble(std::string_view path, std::string_view why) {
  troubles_.try_emplace(std::string(path), why);
}

Root::Resolved Root::resolve(std::string_view path) {
  using Type = FileInfo::Type;
  const auto unknown = [&](std::string_view why) {
    noteTrouble(path, why);
    return Resolved();
  };
  std::vector<Handle> folders{top_};
  Strings names;
  FileInfo entry;
  bool climbedOut = false;
  int links = 0;
  for (Steps steps(path); !steps.done();) {
    const std::string name = steps.next();
    if (name == "..") {
      climbedOut = climbedOut || names.empty();
      names.resize(names.size() - (names.empty() ? 0 : 1));
      folders.resize(names.size() + 1);
      continue;
    }
    struct stat status {};
    const bool found = fstatat(*folders.back(), name.c_str(), &status, AT_SYMLINK_NOFOLLOW) == 0;
    if (!found && errno != ENOENT) return unknown(lastError());
    if (found && S_ISLNK(status.st_mode)) {
      const auto text = linkIn(*folders.back(), name);
      if (!text) return unknown(lastError());
      if (++links > kMostLinks) return unknown("a loop of links");
      entry.link = entry.link || steps.pastOwn();
      if (text->starts_with('/')) names.clear();
      folders.resize(names.size() + 1);
      steps.prepend(*text);
      continue;
    }
    names.push_back(name);
    if (found && S_ISDIR(status.st_mode)) {
      folders.push_back(open(*folders.back(), name, O_PATH | O_DIRECTORY | O_NOFOLLOW));
      if (!folders.back()) return unknown(lastError());
      continue;
    }
    entry.path = fmt::format("/{}{}", join(names, "/"), steps.rest());
    if (!found || !steps.done()) {
      if (climbedOut) return unknown("a link out of the root");
      entry.type = entry.link ? Type::Dangling : Type::Missing;
      return {entry};
    }
    entry.type = S_ISREG(status.st_mode) ? Type::File : (S_ISSOCK(status.st_mode) ? Type::Socket : Type::Other);
    entry.executable = (status.st_mode & 0111U) != 0;
    entry.empty = status.st_size == 0;
    entry.identity = {status.st_dev, status.st_ino};
    return {entry, folders.back(), name};
  }
  entry.type = Type::Folder;
  entry.path = "/" + join(names, "/");
  return {entry, folders.back()};
}

std::optional<Root> Root::inner(std::string_view path) {
  const Resolved place = resolve(path);
  if (place.entry.type != FileInfo::Type::Folder) return std::nullopt;
  Root root = *this;
  root.top_ = place.folder;
  return root;
}

FileInfo Root::at(std::string_view path) {
  return resolve(path).entry;
}

std::optional<std::string> Root::read(std::string_view path, std::size_t most) {
  const auto unknown = [&](std::string_view why) {
    noteTrouble(path, why);
    return std::nullopt;
  };
  const Resolved place = resolve(path);
  if (place.entry.type == FileInfo::Type::Dangling) return unknown("a link to nothing in the root");
  if (!place.folder) return std::nullopt;
  if (place.entry.type != FileInfo::Type::File) return unknown("not a regular file");
  // It may have been swapped since, so nothing here may wait.
  const Handle file = open(*place.folder, place.name, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_NOCTTY);
  struct stat status {};
  if (!file || fstat(*file, &status) != 0) return unknown(lastError());
  if (!S_ISREG(status.st_mode)) return unknown("not a regular file");

  // Sizes in /proc and /sys mean nothing.
  std::string text;
  std::array<char, 16384> block{};
  while (text.size() <= most) {
    const auto size = ::read(*file, block.data(), block.size());
    if (size < 0) return unknown(lastError());
    if (size == 0) return text;
    text.append(block.data(), static_cast<std::size_t>(size));
  }
  return unknown("too large");
}

std::optional<std::string> Root::line(std::string_view path) {
  const auto text = read(path);
  return text ? std::optional(std::string(trim(text->substr(0, text->find('\n'))))) : std::nullopt;
}

std::optional<Strings> Root::list(std::string_view path, bool onlyLinks) {
  const Resolved place = resolve(path);
  if (place.entry.type != FileInfo::Type::Folder) return std::nullopt;
  const int descriptor = openat(*place.folder, ".", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  const std::unique_ptr<DIR, int (*)(DIR*)> folder(descriptor < 0 ? nullptr : fdopendir(descriptor), closedir);
  Strings names;
  for (std::size_t count = 0; folder && count < kMostNames; ++count) {
    errno = 0;
    const dirent* item = readdir(folder.get());  // NOLINT(concurrency-mt-unsafe): the stream is ours alone
    if (item == nullptr && errno != 0) break;
    if (item == nullptr) {
      std::ranges::sort(names);
      return names;
    }
    if (!isOneOf(item->d_name, {".", ".."}) && (!onlyLinks || item->d_type == DT_LNK || item->d_type == DT_UNKNOWN))
      names.emplace_back(item->d_name);
  }
  noteTrouble(path, errno != 0 ? lastError() : "too large");
  return std::nullopt;
}

std::optional<std::string> Root::target(std::string_view folder, const std::string& name) {
  const Resolved place = resolve(folder);
  if (place.entry.type != FileInfo::Type::Folder) return std::nullopt;
  const auto text = linkIn(*place.folder, name);
  return !text && errno == ENOENT ? "" : text;
}

}  // namespace preflight::probe
