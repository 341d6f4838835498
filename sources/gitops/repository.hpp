#pragma once

#include <deque>

#include "io/system/process.hpp"
#include "sources/gitops/placeholders.hpp"
#include "sources/manifest/folder.hpp"

namespace preflight::gitops {

// The files under the given paths, and those that they refer to. All that is read from it points into it.
class Repository {
 public:
  struct Options {
    manifest::Exclusions excluded;
    // Files that describe the cluster, and so are no input.
    Strings clusterFiles;
    // Is shown each object of each file once.
    std::function<void(const File&, const manifest::Object&)> observe;
    manifest::WarningSink onWarning;
    Tools tools;
  };

  // One without files, which never looks at the disk.
  Repository() = default;
  explicit Repository(Options options);

  // A file, a folder or "-". Throws UserError if it is not there.
  void add(const std::string& path);
  // In the order in which they were read.
  const std::deque<File>& files() const { return files_; }
  // The scripts, programs and Terraform files among them that mention the operator. Only their text is read.
  const std::deque<File>& programs() const { return programs_; }
  Tools& tools() { return options_.tools; }

  // Null if it is no regular file. Its objects join the input.
  const File* include(const std::string& path, const File& from);
  std::vector<const File*> includeFolder(const std::string& path, const File& from);
  // The same, but only to be read.
  const File* open(const std::string& path, const File& from);
  bool excludes(const std::string& path, const File& from) const;

  // The absolute path of what exists beside a file, or from the top of its repository; else empty.
  std::string beside(const File* file, std::string_view relative) const;
  std::string fromTop(const File* file, std::string_view relative) const;
  // What matches a pattern that starts at the top, in order, each with its path from there.
  std::vector<std::pair<std::string, std::string>> matching(const File* file, std::string_view pattern) const;

  Strings matchingBeside(const File* file, std::string_view pattern) const;
  // These take templates too, and throw UserError.
  std::vector<SourcedValue> documentsOf(const File& file);
  SourcedValue documentOf(const File& file);
  // The YAML within a string, on its own lines of the file.
  SourcedValue parseText(const SourcedValue& text);
  const manifest::Tree& keep(manifest::Tree tree) { return trees_.emplace_back(std::move(tree)); }

 private:
  const File* read(const std::string& name, const std::string& path, bool named);
  void readProgram(const std::string& name, bool named);
  void readObjects(File& file, const manifest::Source& source);
  Strings topsFor(const File* file, std::string_view relative) const;
  std::string nameOf(const std::string& path, const File& from) const;

  Options options_;
  bool onDisk_ = false;
  std::string workingFolder_;
  Strings givenFolders_;
  std::deque<File> files_;
  std::deque<File> programs_;
  std::map<std::string, const File*> byPath_;
  std::map<std::string, File> opened_;
  std::deque<manifest::Tree> trees_;
};

// Absolute, and without links; empty if nothing is there.
std::string realPath(const std::string& path);
bool isFolder(const std::string& path);
// How many leading folders two absolute paths share.
std::size_t nearness(std::string_view a, std::string_view b);

}  // namespace preflight::gitops
