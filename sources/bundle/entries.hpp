#pragma once

#include <functional>
#include <string>

// Files, folders and archives, read in memory and within bounds. Nothing is unpacked to disk.
namespace preflight::bundle {

// Gives the next piece of a file, which lasts until the next call. An empty one is its end.
using Pieces = std::function<std::string_view()>;

struct ArchiveEntry {
  // "report.tar.gz/must-gather/gpu_nodes.descr".
  std::string name;
  // The user named this very file, and not something that holds it.
  bool named = false;
  Pieces pieces;
};

struct EntryVisitor {
  std::function<void(const ArchiveEntry&)> onEntry;
  // What was passed over, and why.
  std::function<void(const std::string&)> onOmission;
};

// Visits each regular file, decompressed. "-" is standard input. Throws UserError.
void readEntries(const std::string& path, const EntryVisitor& visitor);
void readEntriesIn(const std::string& name, std::string_view bytes, const EntryVisitor& visitor);

}  // namespace preflight::bundle
