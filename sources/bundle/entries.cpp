#include "sources/bundle/entries.hpp"

#include <archive.h>
#include <archive_entry.h>

#include <filesystem>
#include <fstream>

#include <map>
#include <utility>
#include "io/system/error.hpp"

namespace preflight::bundle {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t kBlock = 256U << 10U;
// Of one file, and of all together, once decompressed.
constexpr std::size_t kMostOfFile = std::size_t{256} << 20U;
constexpr std::size_t kMostOfAll = std::size_t{1} << 30U;
constexpr std::size_t kMostEntries = 100000;
// An archive may hold another, which may hold compressed files, as a must-gather in a zip does.
constexpr int kDeepestArchive = 1;

constexpr auto kPackedEndings = std::to_array<std::string_view>({".tar", ".tgz", ".zip", ".gz", ".bz2", ".xz", ".zst"});

using Archive = std::unique_ptr<archive, int (*)(archive*)>;

// Anything that is no archive reads as one that holds itself.
Archive newReader() {
  Archive reader(archive_read_new(), archive_read_free);
  for (const auto support :
       {archive_read_support_filter_gzip, archive_read_support_filter_bzip2, archive_read_support_filter_xz,
        archive_read_support_filter_zstd, archive_read_support_format_tar, archive_read_support_format_zip,
        archive_read_support_format_empty, archive_read_support_format_raw})
    support(reader.get());
  return reader;
}

bool leavesItsArchive(const fs::path& path) {
  return path.is_absolute() || std::ranges::count(path, "..") > 0;
}

class Walk {
 public:
  explicit Walk(const EntryVisitor& visitor) : visitor_(visitor) {}

  void folder(const std::string& path) {
    std::error_code error;
    std::vector<std::string> files;
    for (fs::recursive_directory_iterator entry(path, error); !error && entry != fs::end(entry);
         entry.increment(error)) {
      count(path);
      std::error_code ignored;
      if (entry->path().filename().string().starts_with('.')) {
        entry.disable_recursion_pending();
      } else if (entry->is_regular_file(ignored)) {
        files.push_back(entry->path().string());
      }
    }
    if (error) throw UserError(fmt::format("{}: cannot be read: {}", path, error.message()));
    std::ranges::sort(files);
    for (const auto& name : files) file(name, false);
  }

  void file(const std::string& path, bool named) {
    const Archive reader = newReader();
    const std::string name = path == "-" ? "<stdin>" : path;
    if (archive_read_open_filename(reader.get(), path == "-" ? nullptr : path.c_str(), kBlock) != ARCHIVE_OK) {
      const int code = archive_errno(reader.get());
      if (code == ENOENT || code == EACCES || code == ENOTDIR)
        throw UserError(fmt::format("{}: cannot be read: {}", name, std::generic_category().message(code)));
      throw damaged(reader.get(), name);
    }
    entries(reader.get(), name, named, 0);
  }

  void entries(archive* reader, const std::string& name, bool named, int depth) {
    archive_entry* header = nullptr;
    for (int status = 0; (status = archive_read_next_header(reader, &header)) != ARCHIVE_EOF;) {
      if (status < ARCHIVE_WARN) throw damaged(reader, name);
      count(name);
      if (archive_format(reader) == ARCHIVE_FORMAT_RAW) return loneFile(reader, name, named, depth);
      if (depth > kDeepestArchive)
        return visitor_.onOmission(name + " was not read, because it is an archive within two others; unpack it first");
      const char* stored = archive_entry_pathname(header);
      const std::string path = stored != nullptr ? stored : "";
      const auto inner = fmt::format("{}/{}", name, clip(path, 300));
      if (archive_entry_size(header) > static_cast<std::int64_t>(kMostOfAll)) throw tooLarge(name);
      std::size_t read = 0;
      const Pieces pieces = [&] { return read < kMostOfFile ? next(reader, name, depth, read) : std::string_view(); };
      if (leavesItsArchive(path)) {
        visitor_.onOmission(fmt::format("{} has a path outside the archive", inner));
      } else if (archive_entry_filetype(header) == AE_IFREG && !fs::path(path).filename().string().starts_with('.')) {
        member(inner, pieces, depth);
      }
      if (read >= kMostOfFile)
        visitor_.onOmission(fmt::format("{} was read only up to {} MiB", inner, kMostOfFile >> 20U));
      // Skipping would decompress it all the same, but uncounted.
      while (!next(reader, name, depth, read).empty()) {
      }
    }
  }

 private:
  static UserError damaged(archive* reader, const std::string& name) {
    const char* cause = archive_error_string(reader);
    return UserError(fmt::format("{}: is truncated or damaged{}{}", name, cause != nullptr ? ": " : "",
                                 cause != nullptr ? cause : ""));
  }

  static LimitError tooLarge(const std::string& name) {
    return LimitError(fmt::format("{}: is over the limit of {} MiB once unpacked; give only the files that matter",
                                  name, kMostOfAll >> 20U));
  }

  void count(const std::string& name) {
    if (++entries_ > kMostEntries)
      throw LimitError(fmt::format("{}: is over the limit of {} files", name, kMostEntries));
  }

  std::string_view next(archive* reader, const std::string& name, int depth, std::size_t& read) {
    std::vector<char>& block = blocks_.try_emplace(depth, kBlock).first->second;
    const auto size = archive_read_data(reader, block.data(), block.size());
    if (size < 0) throw damaged(reader, name);
    read += static_cast<std::size_t>(size);
    total_ += static_cast<std::size_t>(size);
    if (total_ > kMostOfAll) throw tooLarge(name);
    return {block.data(), static_cast<std::size_t>(size)};
  }

  void member(const std::string& name, const Pieces& pieces, int depth) {
    if (!std::ranges::any_of(kPackedEndings,
                             [&](std::string_view ending) { return lowercase(name).ends_with(ending); }))
      return visitor_.onEntry({name, false, pieces});
    struct Outer {
      const Pieces& pieces;
      // An exception must not pass through libarchive.
      std::exception_ptr fault;
    } outer{pieces};
    const auto read = [](archive*, void* data, const void** bytes) -> la_ssize_t {
      Outer& from = *static_cast<Outer*>(data);
      try {
        const auto piece = from.pieces();
        *bytes = piece.data();
        return std::ssize(piece);
      } catch (const UserError&) {
        from.fault = std::current_exception();
        return ARCHIVE_FATAL;
      }
    };
    const Archive reader = newReader();
    try {
      if (archive_read_open(reader.get(), &outer, nullptr, read, nullptr) != ARCHIVE_OK)
        throw damaged(reader.get(), name);
      entries(reader.get(), name, false, depth + 1);
    } catch (const LimitError&) {
      throw;
    } catch (const UserError& error) {
      if (outer.fault) std::rethrow_exception(outer.fault);
      visitor_.onOmission(error.what());
    }
  }

  // Of a log that is too long to read, the end matters most, and a plain file can be asked for it.
  void loneFile(archive* reader, const std::string& name, bool named, int depth) {
    std::error_code ignored;
    const bool seekable = depth == 0 && archive_filter_count(reader) == 1 && fs::is_regular_file(name, ignored);
    std::size_t read = 0;
    bool ended = false;
    visitor_.onEntry({name, named, [&] {
                        if (read < kMostOfFile) return next(reader, name, depth, read);
                        if (std::exchange(ended, true)) return std::string_view();
                        visitor_.onOmission(fmt::format("{} was read only up to {} MiB{}", name, kMostOfFile >> 20U,
                                                        seekable ? ", and at its end" : ""));
                        if (!seekable) return std::string_view();
                        std::ifstream file(name, std::ios::binary);
                        std::vector<char>& block = blocks_[depth];
                        file.seekg(-static_cast<std::streamoff>(kBlock), std::ios::end).read(block.data(), kBlock);
                        return std::string_view(block.data(), static_cast<std::size_t>(file.gcount()));
                      }});
  }

  const EntryVisitor& visitor_;
  // One for each depth.
  std::map<int, std::vector<char>> blocks_;
  std::size_t total_ = 0;
  std::size_t entries_ = 0;
};

}  // namespace

void readEntries(const std::string& path, const EntryVisitor& visitor) {
  std::error_code ignored;
  path != "-" && fs::is_directory(path, ignored) ? Walk(visitor).folder(path) : Walk(visitor).file(path, true);
}

void readEntriesIn(const std::string& name, std::string_view bytes, const EntryVisitor& visitor) {
  const Archive reader = newReader();
  if (archive_read_open_memory(reader.get(), bytes.data(), bytes.size()) != ARCHIVE_OK)
    throw UserError(fmt::format("{}: is truncated or damaged", name));
  Walk(visitor).entries(reader.get(), name, true, kDeepestArchive);
}

}  // namespace preflight::bundle
