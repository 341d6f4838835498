#pragma once

#include <functional>
#include <map>
#include <memory>

#include "rules/base/text.hpp"

namespace preflight::probe {

// What a path leads to, after its links.
struct FileInfo {
  // Dangling: the path itself is a link, to nothing.
  enum class Type { Unknown, Missing, Dangling, File, Folder, Socket, Other };
  Type type = Type::Unknown;
  // With every link resolved, as far as it exists.
  std::string path;
  // Whether its last element is a link.
  bool link = false;
  bool executable = false;
  bool empty = false;
  // Its device and inode.
  std::pair<std::uint64_t, std::uint64_t> identity;

  bool known() const { return type != Type::Unknown; }
  bool absent() const { return type == Type::Missing || type == Type::Dangling; }
  bool isProgram() const { return type == Type::File && executable && !empty; }
};

// A host's files. It never leaves its folder, and opens only folders and regular files. A path that it cannot follow
// or read is unknown, and goes on its list of troubles.
class Root {
 public:
  static constexpr std::size_t kSmallFile = 256U << 10U;
  static constexpr std::size_t kLargeFile = 16U << 20U;

  // Throws UserError if it is no folder.
  explicit Root(const std::string& folder);

  // A folder as a root of its own.
  std::optional<Root> inner(std::string_view path);
  FileInfo at(std::string_view path);
  // Nothing unless it is a regular file of no more than that size.
  std::optional<std::string> read(std::string_view path, std::size_t most = kSmallFile);
  // The first line, trimmed.
  std::optional<std::string> line(std::string_view path);
  // The names in a folder, sorted; with `onlyLinks`, those of its links.
  std::optional<Strings> list(std::string_view path, bool onlyLinks = false);
  // Where a link points, as it is written. Empty if the path is missing.
  std::optional<std::string> target(std::string_view folder, const std::string& name);

  void noteTrouble(std::string_view path, std::string_view why);
  const std::map<std::string, std::string>& troubles() const { return troubles_; }

 private:
  // A descriptor, closed with its last user.
  using Handle = std::shared_ptr<const int>;
  // An entry, and the way to open it. A folder is its own ".".
  struct Resolved {
    FileInfo entry;
    Handle folder;
    std::string name = ".";
  };

  static Handle open(int folder, const std::string& name, int flags);
  Resolved resolve(std::string_view path);

  Handle top_;
  std::map<std::string, std::string> troubles_;
};

}  // namespace preflight::probe
