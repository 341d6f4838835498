#include "sources/gitops/repository.hpp"

#include <glob.h>

#include <filesystem>

#include "io/system/error.hpp"
#include "rules/catalog/condition.hpp"
#include "rules/predict/config_maps.hpp"
#include "sources/gitops/other_tools.hpp"
#include "sources/gitops/relevance.hpp"

namespace preflight::gitops {
namespace {

namespace fs = std::filesystem;

bool isRegular(const std::string& path) {
  std::error_code error;
  return fs::is_regular_file(path, error);
}

bool isInside(std::string_view path, std::string_view folder) {
  return path.starts_with(folder) && (path.size() == folder.size() || path[folder.size()] == '/');
}

// No tool lets a path climb out of its repository.
bool staysInside(std::string_view relative) {
  return *fs::path(fmt::format("./{}", relative)).lexically_normal().begin() != "..";
}

// glob has no **, which stands for any number of folders.
void addMatches(const std::string& pattern, std::set<std::string>& paths) {
  constexpr std::string_view anyFolders = "/**/";
  const auto at = pattern.find(anyFolders);
  glob_t matches{};
  // NOLINTNEXTLINE(concurrency-mt-unsafe): only check, which has one thread, comes here.
  glob(pattern.substr(0, at).c_str(), 0, nullptr, &matches);
  const Strings matched(matches.gl_pathv, matches.gl_pathv + matches.gl_pathc);
  globfree(&matches);
  if (at == std::string::npos) return paths.insert(matched.begin(), matched.end());
  const std::string rest = pattern.substr(at + anyFolders.size() - 1);
  for (const auto& path : matched) {
    addMatches(path + rest, paths);
    std::error_code error;
    for (fs::recursive_directory_iterator entry(path, error); !error && entry != fs::end(entry);
         entry.increment(error)) {
      if (entry->path().filename().string().starts_with('.')) {
        entry.disable_recursion_pending();
      } else if (isFolder(entry->path())) {
        addMatches(entry->path().string() + rest, paths);
      }
    }
  }
}

void movePlaces(manifest::PositionTree& place, const std::function<void(manifest::Position&)>& move) {
  move(place.position);
  for (auto& part : place.parts) movePlaces(part, move);
}

}  // namespace

std::string realPath(const std::string& path) {
  std::error_code error;
  return fs::canonical(path, error).string();
}

bool isFolder(const std::string& path) {
  std::error_code error;
  return fs::is_directory(path, error);
}

std::size_t nearness(std::string_view a, std::string_view b) {
  const auto end = static_cast<std::size_t>(std::ranges::mismatch(a, b).in1 - a.begin());
  const bool whole = (end == a.size() || a[end] == '/') && (end == b.size() || b[end] == '/');
  return static_cast<std::size_t>(std::ranges::count(a.substr(0, end), '/')) + (whole ? 1 : 0);
}

Repository::Repository(Options options) : options_(std::move(options)), onDisk_(true), workingFolder_(realPath(".")) {
  for (const auto& path : options_.clusterFiles) {
    for (const auto& file : manifest::filesAt(path)) byPath_.emplace(realPath(file), nullptr);
  }
}

void Repository::add(const std::string& path) {
  if (isRegular(path) && isProgramName(fs::path(path).filename().string())) return readProgram(path, true);
  if (path == "-" || !isFolder(path)) {
    // A pipe has no path of its own.
    const auto real = path != "-" && isRegular(path) ? realPath(path) : "";
    if (byPath_[real] == nullptr || real.empty()) read(path, real.empty() ? workingFolder_ + "/-" : real, true);
    return;
  }
  givenFolders_.push_back(realPath(path));
  const auto wanted = [](std::string_view name) { return isInputName(name) || isProgramName(name); };
  for (const auto& name : manifest::filesAt(path, wanted, options_.excluded)) {
    if (isProgramName(fs::path(name).filename().string()) && isRegular(name)) {
      readProgram(name, false);
    } else if (const auto real = realPath(name); !real.empty() && !byPath_.contains(real)) {
      read(name, real, false);
    }
  }
}

void Repository::readProgram(const std::string& name, bool named) {
  File file{.source = {.name = name}, .path = realPath(name), .named = named};
  if (!named && isThirdPartyCode(name)) return;
  file.source.text = asciiTextOf(file);
  if (mentionsOperator(file.source.text)) programs_.push_back(std::move(file));
}

void Repository::readObjects(File& file, const manifest::Source& source) {
  bool describesCluster = false;
  const auto take = [&](manifest::Object object) {
    object.source = &file.source;
    if (file.templated) unmask(object.tree);
    describesCluster = describesCluster || (!file.named && isClusterRecord(object.view()));
    file.holdsSecrets = file.holdsSecrets || isTerraformOutput(object.view());
    if (describesCluster) return;
    if (!file.templated) options_.observe(file, object);
    if (isRelevant(object.view(), file)) file.objects.push_back(std::move(object));
  };
  const bool speaks = !file.templated && (file.named || contains(source.text, "nvidia"));
  file.objects.clear();
  manifest::readObjects(source, {.onObject = take, .onWarning = speaks ? options_.onWarning : nullptr});
  if (!describesCluster) return;
  file.objects.clear();
  file.source.text.clear();
}

const File* Repository::read(const std::string& name, const std::string& path, bool named) {
  File& file = files_.emplace_back(File{.source = {.name = name}, .path = path, .named = named});
  byPath_[path] = &file;
  try {
    file.source = manifest::Source::read(name);
    readObjects(file, file.source);
    return &file;
  } catch (const UserError& error) {
    file.fault = error;
    file.objects.clear();
  }
  if (!mentionsChart(file.source.text) && !(contains(path, "/templates/") && rules::isGpuSetting(file.source.text)))
    return &file;
  Masked masked = maskTemplates(file.source.text);
  file.templated = std::make_shared<const TemplateLines>(std::move(masked.lines));
  try {
    readObjects(file, {.name = file.source.name, .text = std::move(masked.text)});
  } catch (const UserError&) {
    file.templated = nullptr;
    file.objects.clear();
  }
  return &file;
}

std::string Repository::nameOf(const std::string& path, const File& from) const {
  return from.source.name.starts_with('/') ? path : fs::path(path).lexically_relative(workingFolder_).string();
}

bool Repository::excludes(const std::string& path, const File& from) const {
  if (options_.excluded.globs.empty()) return false;
  return options_.excluded.covers(nameOf(path, from)) || std::ranges::any_of(givenFolders_, [&](const auto& folder) {
           return isInside(path, folder) && options_.excluded.covers(path.substr(folder.size()));
         });
}

const File* Repository::include(const std::string& path, const File& from) {
  if (const auto known = byPath_.find(path); known != byPath_.end()) return known->second;
  return isRegular(path) && !excludes(path, from) ? read(nameOf(path, from), path, false) : nullptr;
}

std::vector<const File*> Repository::includeFolder(const std::string& path, const File& from) {
  std::vector<const File*> found;
  for (const auto& name : manifest::filesAt(path, isInputName)) {
    if (const File* file = include(realPath(name), from)) found.push_back(file);
  }
  return found;
}

const File* Repository::open(const std::string& path, const File& from) {
  if (const auto known = byPath_.find(path); known != byPath_.end() && known->second != nullptr) return known->second;
  if (const auto known = opened_.find(path); known != opened_.end()) return &known->second;
  if (!onDisk_ || !isRegular(path)) return nullptr;
  return &(opened_[path] = {.source = manifest::Source::read(nameOf(path, from)), .path = path});
}

std::string Repository::beside(const File* file, std::string_view relative) const {
  return onDisk_ && file != nullptr && !relative.empty() ? realPath(fs::path(file->folder()) / relative) : "";
}

// The likeliest first: git's top, or else the folders that were named; then those between them and the file.
Strings Repository::topsFor(const File* file, std::string_view relative) const {
  if (!onDisk_ || file == nullptr || !staysInside(relative)) return {};
  Strings inner;
  Strings outer;
  for (auto folder = file->folder(); !folder.empty(); folder.erase(folder.rfind('/'))) {
    outer.push_back(folder);
    const bool isTop = !realPath(folder + "/.git").empty();
    if (isTop || folder == workingFolder_ || has(givenFolders_, folder)) {
      inner.insert(inner.begin(), outer.rbegin(), outer.rend());
      outer.clear();
    }
    if (isTop) break;
  }
  inner.insert(inner.end(), outer.begin(), outer.end());
  return inner;
}

std::string Repository::fromTop(const File* file, std::string_view relative) const {
  for (const auto& top : topsFor(file, relative)) {
    if (auto path = realPath(fmt::format("{}/{}", top, relative)); !path.empty()) return path;
  }
  return {};
}

std::vector<std::pair<std::string, std::string>> Repository::matching(const File* file,
                                                                      std::string_view pattern) const {
  std::vector<std::pair<std::string, std::string>> found;
  for (const auto& top : topsFor(file, pattern)) {
    std::set<std::string> paths;
    addMatches(fmt::format("{}/{}", top, pattern), paths);
    for (const auto& path : paths)
      found.emplace_back(realPath(path), fs::path(path).lexically_normal().lexically_relative(top).string());
    // Above the given folders, a wildcard would match what is no part of the repository.
    if (!found.empty() || pattern.starts_with('*')) break;
  }
  std::ranges::sort(found);
  return found;
}

Strings Repository::matchingBeside(const File* file, std::string_view pattern) const {
  std::set<std::string> paths;
  if (onDisk_ && file != nullptr)
    addMatches(pattern.starts_with('/') ? std::string(pattern)
                                        : fmt::format("{}/{}", rules::literalGlob(file->folder()), pattern),
               paths);
  Strings real;
  std::ranges::transform(paths, std::back_inserter(real), realPath);
  return real;
}

std::vector<SourcedValue> Repository::documentsOf(const File& file) {
  if (file.source.text.empty() && file.fault) throw UserError(*file.fault);
  Masked masked = maskTemplates(file.source.text);
  const bool templated = !expand(file.source.text, {}).unknown.empty() && contains(file.source.text, "{");
  const auto lines = templated ? std::make_shared<const TemplateLines>(std::move(masked.lines)) : nullptr;
  std::vector<SourcedValue> documents;
  const auto take = [&](manifest::Tree tree, const manifest::Span&) {
    if (tree.value.is_null()) return;
    if (templated) unmask(tree);
    const SourcedValue plain(file, keep(std::move(tree)));
    SourcedValue::Writer writer = plain.writer();
    writer.templated = lines;
    documents.emplace_back(plain.view(), std::vector{std::move(writer)});
  };
  manifest::readDocuments({.name = file.source.name, .text = templated ? masked.text : file.source.text},
                          {.onDocument = take, .onWarning = templated ? nullptr : options_.onWarning});
  if (documents.empty()) {
    const auto& nothing = keep({.place = {{1, 1}}});
    documents.emplace_back(View(), std::vector<SourcedValue::Writer>{{{&file, {1, 1}}, {}, &nothing.place, {}, lines}});
  }
  return documents;
}

SourcedValue Repository::documentOf(const File& file) {
  const auto documents = documentsOf(file);
  if (documents.size() > 1)
    throw LimitError(file.source.name, documents[1].location().position.line,
                     "is a second document, where one was expected");
  return documents.front();
}

SourcedValue Repository::parseText(const SourcedValue& text) {
  SourcedValue::Writer writer = text.writer();
  const SourceLocation location = writer.location;
  // A generator's value is a whole file.
  if (location.file != nullptr && location.position.line == 0) {
    const SourcedValue whole = documentOf(*location.file);
    SourcedValue::Writer own = whole.writer();
    own.location.secret = location.secret;
    return SourcedValue(whole.view(), {std::move(own)});
  }
  if (!writer.trail.empty()) writer.trail.back().block = true;
  if (text.str().empty()) return SourcedValue(View(), {std::move(writer)});

  const auto indent = blockIndent(location, text.str());
  const auto inFile = [&](std::size_t line) { return location.position.line + (indent ? line : 0); };
  const Masked masked = maskTemplates(text.str());
  manifest::Tree tree;
  const auto placed = [&]<typename Error>(const Error& error) {
    if (location.file == nullptr) return Error(fmt::format("line {} of the values {}", error.line(), error.cause()));
    return Error(location.file->source.name, inFile(error.line()), error.cause());
  };
  try {
    tree = manifest::readSingleDocument(manifest::Source::fromBytes("", masked.text));
  } catch (const LimitError& error) {
    throw placed(error);
  } catch (const UserError& error) {
    throw placed(error);
  }
  unmask(tree);
  std::size_t count = 0;
  movePlaces(tree.place, [&](manifest::Position& position) {
    // Aliases make much of little, and without files this is a request from anyone.
    if (!onDisk_ && ++count > 10000) throw LimitError("it has over 10,000 values");
    position = indent ? manifest::Position{inFile(position.line), position.column + *indent} : location.position;
  });
  auto lines = writer.templated ? *writer.templated : TemplateLines();
  for (const auto line : masked.lines.open) lines.open.insert(inFile(line));
  for (const auto& [first, last] : masked.lines.conditional)
    lines.conditional.emplace_back(inFile(first), inFile(last));
  const auto& kept = keep(std::move(tree));
  writer.value = kept.value;
  writer.place = &kept.place;
  writer.templated = std::make_shared<const TemplateLines>(std::move(lines));
  return SourcedValue(kept.value, {std::move(writer)});
}

}  // namespace preflight::gitops
