#include "sources/gitops/kustomize.hpp"

#include "sources/gitops/relevance.hpp"

namespace preflight::gitops {
namespace {

// kustomize takes these for a git repository or a URL even if there is such a file.
bool looksRemote(std::string_view reference) {
  const auto lower = lowercase(reference);
  return contains(lower, "://") || contains(lower, "@") || lower.starts_with("github.com") ||
         lower.starts_with("git::");
}

// Any field but these may name a file, and kustomize fetches any file that is named by a URL.
std::string urlIn(View value, std::string_view key) {
  if (isOneOf(key,
              {"metadata", "literals", "patch", "value", "commonAnnotations", "annotations", "helmCharts", "images"}))
    return {};
  if (contains(value.str(), "://") && (key != "patchesStrategicMerge" || !contains(value.str(), "\n")))
    return value.text();
  for (const View item : value.items()) {
    if (auto url = urlIn(item, key); !url.empty()) return url;
  }
  for (const auto& [name, member] : value.entries()) {
    if (auto url = urlIn(member, name); !url.empty()) return url;
  }
  return {};
}

// The configuration of a built-in plugin names files too. It stands in a file, or in what a kustomization lists.
std::string remotePlugin(const SourcedValue& document, std::initializer_list<const char*> lists, Repository& repository,
                         int depth = 0) {
  constexpr int deepest = 4;
  for (const auto* list : lists) {
    for (const auto& entry : document[list].items()) {
      if (contains(entry.str(), "\n")) continue;
      const auto path = looksRemote(entry.str()) ? "" : repository.beside(entry.file(), entry.str());
      try {
        const File* file =
            repository.open(isFolder(path) ? realPath(path + "/kustomization.yaml") : path, *entry.file());
        if (file == nullptr || depth == deepest) return entry.view().text();
        for (const auto& inner : repository.documentsOf(*file)) {
          auto remote = urlIn(inner.view(), "");
          if (remote.empty())
            remote =
                remotePlugin(inner, {"resources", "bases", "components", "transformers", "generators", "validators"},
                             repository, depth + 1);
          if (!remote.empty()) return remote;
        }
      } catch (const UserError&) {
        return entry.view().text();
      }
    }
  }
  return {};
}

rules::Skipped absentResource(const SourcedValue& entry) {
  const auto name = entry.str();
  const auto path = name.substr(0, name.find('?'));
  // A single file that is named after the operator is as likely to hold its CRDs.
  const bool install = contains(path, "gpu-operator") && !manifest::isManifestName(path);
  return skippedAt(
      entry.location(), install ? Gap::UnsupportedInstall : Gap::UnreadFile,
      fmt::format("lists {}, which {}", clip(name),
                  looksRemote(name) ? "is remote, and nothing is fetched" : "is not there, or has no kustomization"),
      install ? "pipe the output of kubectl kustomize into gpu-preflight check -" : "");
}

// As an object, with a writer for each key.
SourcedValue generatedObject(const SourcedValue& generator, bool secret, Repository& repository) {
  const auto* data = secret ? "stringData" : "data";
  Json object = {{"apiVersion", "v1"},
                 {"kind", secret ? "Secret" : "ConfigMap"},
                 {"metadata", {{"name", generator["name"].str()}, {"namespace", generator["namespace"].str()}}},
                 {"behavior", generator["behavior"].str()},
                 {"hashed", !generator.at("options.disableNameSuffixHash").view().flag() &&
                                isOneOf(generator["behavior"].str(), {"", "create"})}};
  std::vector<SourcedValue::Writer> writers{{.location = generator.location(), .place = generator.writer().place}};
  const auto add = [&](std::string_view key, std::string_view text, SourceLocation location) {
    object[data][key] = text;
    location.secret = secret;
    const auto& kept = repository.keep(
        {{{data, {{key, text}}}}, {.parts = {{.key = data, .parts = {{location.position, std::string(key)}}}}}});
    writers.push_back({.location = location, .value = kept.value, .place = &kept.place});
  };
  const auto addPair = [&](std::string_view pair, const SourceLocation& location) {
    auto text = pair.substr(pair.find('=') + 1);
    if (text.size() > 1 && contains("\"'", text.substr(0, 1)) && text.back() == text[0])
      text = text.substr(1, text.size() - 2);
    if (contains(pair, "=") && !pair.starts_with('#')) add(pair.substr(0, pair.find('=')), text, location);
  };
  const auto fileNamed = [&](std::string_view name) -> const File* {
    try {
      const File* file = repository.open(repository.beside(generator.file(), name), *generator.file());
      if (file != nullptr && (!file->fault || !file->source.text.empty())) return file;
    } catch (const UserError&) {
      // It is binary, or in another encoding.
    }
    object["unread"] = name;
    return nullptr;
  };
  for (const auto& entry : generator["files"].items()) {
    const auto name = entry.str();
    const auto key = contains(name, "=") ? name.substr(0, name.find('=')) : name.substr(name.rfind('/') + 1);
    if (const File* file = fileNamed(name.substr(name.find('=') + 1))) add(key, file->source.text, {file});
  }
  for (const auto& entry : generator["literals"].items()) addPair(entry.str(), entry.location());
  for (const auto& entry : generator["envs"].items()) {
    const File* file = fileNamed(entry.str());
    const auto lines = file != nullptr ? std::ranges::count(file->source.text, '\n') + 1 : 0;
    for (std::size_t line = 1; line <= static_cast<std::size_t>(lines); ++line)
      addPair(trim(file->source.line(line)), {file, {line, 1}});
  }
  return SourcedValue(repository.keep({std::move(object)}).value, std::move(writers));
}

}  // namespace

Kustomizations::Kustomizations(Repository& repository) : repository_(repository) {
  // The list grows as files are followed.
  for (std::size_t index = 0; index < repository.files().size(); ++index) discover(repository.files()[index]);
  for (const auto& file : repository.files()) {
    const auto found = all_.find(&file);
    if (found == all_.end() || included_.contains(&file)) continue;
    if (found->second.document["kind"].str() != "Component") {
      builds_.push_back({file.folder()});
      starts_.push_back({&file});
      continue;
    }
    for (const auto& patch : found->second.patches) {
      if (isPolicyKind(patch.kind))
        skipped_.insert(skippedAt(patch.location, Gap::Part, "no overlay includes the component with this patch"));
    }
  }
  for (std::size_t index = 0; index < builds_.size(); ++index) {
    Build& build = builds_[index];
    const auto own = std::exchange(build.patches, {});
    const SourcedValue ns =
        build.settings[build.settings["targetNamespace"].present() ? "targetNamespace" : "namespace"];
    std::set<const File*> open;
    for (const File* start : starts_[index]) gather(build, *start, ns.view().text(), 0, open);
    build.subtrees.front().end = build.files.size();
    build.patches.insert(build.patches.end(), own.begin(), own.end());
  }
}

void Kustomizations::discover(const File& file) {
  if (isKustomization(file) && !file.objects.empty()) return readKustomization(file);
  for (const auto& object : file.objects) {
    const View view = object.view();
    if (isA(view, "kustomize.toolkit.fluxcd.io", "Kustomization")) {
      const SourcedValue applier(file, object.tree);
      // Of another repository, the top is as likely a path as it is of this one.
      const bool top = isOneOf(view.at("spec.path").str(), {"", ".", "./", "/"});
      if (!top || view.at("spec.sourceRef.name").str() == "flux-system")
        addApplier(applier, applier.at("spec.path"), applier["spec"]);
    } else if (isA(view, "argoproj.io", "Application")) {
      const SourcedValue applier(file, object.tree);
      auto sources = applier.at("spec.sources").items();
      if (sources.empty()) sources.push_back(applier.at("spec.source"));
      for (const auto& source : sources) {
        if (!isOneOf(source["path"].str(), {"", ".", "./"})) addApplier(applier, source["path"], source["kustomize"]);
      }
    }
  }
}

// A folder stands for its kustomization.
const File* Kustomizations::resolve(const std::string& path, const File& from) {
  if (!isFolder(path)) return repository_.include(path, from);
  for (const auto* name : {"kustomization.yaml", "kustomization.yml", "Kustomization"}) {
    const auto real = repository_.beside(&from, fmt::format("{}/{}", path, name));
    if (const File* file = real.empty() ? nullptr : repository_.include(real, from)) return file;
  }
  return nullptr;
}

void Kustomizations::readKustomization(const File& file) {
  Kustomization& own = all_[&file];
  own.document = SourcedValue(file, file.objects.front().tree);
  own.remote = urlIn(own.document.view(), "");
  if (own.remote.empty())
    own.remote = remotePlugin(own.document, {"transformers", "generators", "validators"}, repository_);
  for (const auto* list : {"resources", "bases", "components"}) {
    for (const auto& entry : own.document[list].items()) {
      const auto path = looksRemote(entry.str()) ? "" : repository_.beside(&file, entry.str());
      if (const File* target = path.empty() ? nullptr : resolve(path, file)) {
        own.includes.push_back(target);
        included_.insert(target);
      } else if (path.empty() || isFolder(path)) {
        if (own.remote.empty()) own.remote = entry.view().text();
        if (path.empty() || !repository_.excludes(path, file)) skipped_.insert(absentResource(entry));
      }
    }
  }
  if (!own.includes.empty()) listing_.insert(file.folder());
  own.patches = patchesOf(own.document, repository_);
  for (const auto& patch : own.patches) {
    if (patch.location.file != &file) patchFiles_.insert(patch.location.file);
  }
  for (const bool secret : {false, true}) {
    for (const auto& generator : own.document[secret ? "secretGenerator" : "configMapGenerator"].items())
      own.generated.push_back(generatedObject(generator, secret, repository_));
  }
}

void Kustomizations::addApplier(const SourcedValue& applier, const SourcedValue& path, const SourcedValue& settings) {
  const File& from = *applier.file();
  const bool flux = applier["kind"].str() == "Kustomization";
  Build build{repository_.fromTop(&from, path.str()), applier, settings};
  if (!isFolder(build.folder) || repository_.excludes(build.folder, from)) return;
  std::vector<const File*> starts;
  if (const File* own = resolve(build.folder, from)) {
    starts = {own};
    build.resources = {build.folder};
  } else if (repository_.beside(&from, build.folder + "/Chart.yaml").empty()) {
    // Flux takes every manifest below the folder, and each kustomization in place of the files below that.
    starts = repository_.includeFolder(build.folder, from);
    std::set<std::string> taken;
    for (const File* file : starts) {
      if (isKustomization(*file)) taken.insert(file->folder());
    }
    std::erase_if(starts, [&](const File* file) {
      auto folder = file->folder();
      if (isKustomization(*file)) folder.erase(folder.rfind('/'));
      while (folder.size() > build.folder.size() && !taken.contains(folder)) folder.erase(folder.rfind('/'));
      return taken.contains(folder) || (!flux && file->folder() != build.folder);
    });
    for (const File* file : starts) {
      if (isKustomization(*file) || contains(file->source.text, "apiVersion"))
        build.resources.push_back(isKustomization(*file) ? file->folder() : file->path);
    }
  }
  for (const View entry : settings["components"].view().items()) {
    const auto folder =
        looksRemote(entry.str()) ? "" : repository_.beside(&from, fmt::format("{}/{}", build.folder, entry.str()));
    const File* component = folder.empty() ? nullptr : resolve(folder, from);
    component != nullptr ? starts.push_back(component) : void(build.remote = entry.text());
  }
  if (build.remote.empty()) build.remote = urlIn(settings["patches"].view(), "");
  for (const auto& patch : applierPatches_.emplace_back(patchesOf(settings, repository_)))
    build.patches.emplace_back(&patch, 0);
  included_.insert(starts.begin(), starts.end());
  builds_.push_back(std::move(build));
  starts_.push_back(std::move(starts));
}

void Kustomizations::gather(Build& build, const File& file, const std::string& ns, std::size_t subtree,
                            std::set<const File*>& open) const {
  // Bases that each include the next twice would never end.
  constexpr std::size_t mostFiles = 100000;
  const auto found = all_.find(&file);
  const bool endless =
      open.contains(&file) || open.size() > manifest::kDeepestNesting || build.files.size() > mostFiles;
  // What cannot be read here may name anything.
  if (build.remote.empty() && (endless || (isKustomization(file) && file.fault))) build.remote = file.source.name;
  build.endless = build.endless || endless;
  if (endless) return;
  if (found == all_.end()) return void(build.files.emplace_back(&file, ns));

  const Kustomization& own = found->second;
  const auto inner = ns.empty() ? own.document["namespace"].view().text() : ns;
  // A component patches what its parent has.
  const bool component = own.document["kind"].str() == "Component";
  if (!component) {
    subtree = build.subtrees.size();
    build.subtrees.push_back({&file, build.files.size()});
  }
  build.kustomizations.push_back(own.document);
  build.files.emplace_back(&file, inner);
  if (build.remote.empty()) build.remote = own.remote;
  // The last comes first among the files, as it overrides the others, but its patches are still applied last.
  const auto before = static_cast<std::ptrdiff_t>(build.patches.size());
  open.insert(&file);
  for (auto part = own.includes.rbegin(); part != own.includes.rend(); ++part) {
    const auto count = static_cast<std::ptrdiff_t>(build.patches.size());
    gather(build, **part, inner, subtree, open);
    std::rotate(build.patches.begin() + before, build.patches.begin() + count, build.patches.end());
  }
  open.erase(&file);
  for (const auto& patch : own.patches) build.patches.emplace_back(&patch, subtree);
  if (!component) build.subtrees[subtree].end = build.files.size();
}

Build Kustomizations::buildOf(const File& kustomization) const {
  Build build{kustomization.folder()};
  std::set<const File*> open;
  gather(build, kustomization, "", 0, open);
  return build;
}

bool Build::reaches(std::size_t subtree, const File* file) const {
  const auto part = std::span(files).first(subtrees[subtree].end).subspan(subtrees[subtree].begin);
  return std::ranges::any_of(part, [&](const auto& entry) { return entry.first == file; });
}

bool Kustomizations::isLeftOut(const File& file, bool orFromAbove) const {
  const std::string folder = file.folder();
  return (listing_.contains(folder) || (orFromAbove && listing_.contains(folder.substr(0, folder.rfind('/'))))) &&
         !included_.contains(&file) && !file.named;
}

const std::vector<SourcedValue>& Kustomizations::generatedBy(const File& file) const {
  static const std::vector<SourcedValue> none;
  const auto found = all_.find(&file);
  return found != all_.end() ? found->second.generated : none;
}

}  // namespace preflight::gitops
