#include "sources/gitops/patches.hpp"

#include "io/system/error.hpp"
#include "sources/gitops/build_scope.hpp"
#include "sources/gitops/relevance.hpp"

namespace preflight::gitops {
namespace {

// Of a HelmRelease or an Application, these say how to apply the chart, and not what it makes.
constexpr auto kIdleFields = std::to_array<std::string_view>({"apiVersion",
                                                              "kind",
                                                              "metadata.name",
                                                              "metadata.labels",
                                                              "metadata.finalizers",
                                                              "spec.install",
                                                              "spec.rollback",
                                                              "spec.upgrade.crds",
                                                              "spec.upgrade.remediation",
                                                              "spec.upgrade.cleanupOnFail",
                                                              "spec.upgrade.strategy",
                                                              "spec.uninstall",
                                                              "spec.interval",
                                                              "spec.timeout",
                                                              "spec.maxHistory",
                                                              "spec.driftDetection",
                                                              "spec.dependsOn",
                                                              "spec.syncPolicy",
                                                              "spec.project",
                                                              "spec.ignoreDifferences"});

// A pattern is a regular expression. Anything but plain names and alternatives is taken to match.
bool matchesPattern(std::string_view pattern, std::string_view word) {
  if (pattern.empty() || pattern.find_first_of("*+?[\\{") != std::string_view::npos) return true;
  std::string names(pattern);
  std::erase_if(names, [](char c) { return contains("()^$", {&c, 1}); });
  return has(split(names, '|'), word);
}

// One operation of a JSON patch, as the object that it would make of nothing.
void addOperation(Patch& patch, const SourcedValue& operation, Repository& repository) {
  const auto steps = split(operation["path"].str(), '/');
  const auto isIndex = [](std::string_view step) { return step == "-" || isDigits(step); };
  if (operation["op"].str() == "test" || steps.size() > manifest::kDeepestNesting) return;
  patch.fields.push_back(join(std::span(steps.begin(), std::ranges::find_if(steps, isIndex)), "."));
  const SourcedValue value = operation["value"];
  if (value.writer().place == nullptr) return;
  manifest::Tree tree{copyOf(value.view()), *value.writer().place};
  for (auto step = steps.rbegin(); step != steps.rend(); ++step) {
    manifest::Tree parent{.place = {tree.place.position}};
    const std::size_t index = isDigits(*step) && step->size() < 4 ? std::stoul(std::string(*step)) : 0;
    tree.place.key = isIndex(*step) ? "" : replaceAll(replaceAll(std::string(*step), "~1", "/"), "~0", "~");
    (isIndex(*step) ? parent.value[index] : parent.value[tree.place.key]) = std::move(tree.value);
    parent.place.parts.resize(index);
    parent.place.parts.push_back(std::move(tree.place));
    tree = std::move(parent);
  }
  const auto& kept = repository.keep(std::move(tree));
  patch.writers.insert(patch.writers.begin(),
                       {.location = value.location(), .value = kept.value, .place = &kept.place, .byPath = true});
}

std::vector<SourcedValue> documentsIn(const SourcedValue& patch, Repository& repository) {
  if (!patch.view().isString()) return {patch};
  if (contains(patch.str(), ":")) return {repository.parseText(patch)};
  const auto path = repository.beside(patch.file(), patch.str());
  const File* file = path.empty() ? nullptr : repository.open(path, *patch.file());
  if (file == nullptr) throw faultAt(patch, fmt::format("names {}, which is not there", clip(patch.str())));
  return repository.documentsOf(*file);
}

void addReplacement(const SourcedValue& replacement, std::vector<Patch>& patches) {
  for (const auto& target : replacement["targets"].items()) {
    Patch& patch = patches.emplace_back(
        Patch{target.view().at("select.kind").text(), target.view().at("select.name").text(), {}, target.location()});
    for (const View field : target["fieldPaths"].view().items()) patch.fields.push_back(field.text());
  }
}

}  // namespace

Strings leavesOf(View map, const std::string& path) {
  if (!map.isObject() || map["$patch"].present()) return path.empty() && !map.present() ? Strings() : Strings{path};
  Strings leaves;
  for (const auto& [key, member] : map.entries())
    std::ranges::move(leavesOf(member, path.empty() ? key : fmt::format("{}.{}", path, key)),
                      std::back_inserter(leaves));
  return leaves;
}

bool Patch::aimsAt(std::string_view otherKind, std::string_view otherName) const {
  return matchesPattern(kind, otherKind) && matchesPattern(name, otherName);
}

bool Patch::matters(View object) const {
  return aimsAt(object["kind"].str(), rules::nameOf(object)) && std::ranges::any_of(fields, [](const auto& field) {
           const bool annotation = isWithinPath(field, "metadata.annotations") && !contains(field, "gpu-preflight");
           return !annotation &&
                  std::ranges::none_of(kIdleFields, [&](auto idle) { return isWithinPath(field, idle); });
         });
}

std::vector<Patch> readPatch(View target, const SourcedValue& patch, Repository& repository) {
  const Patch aimed{target["kind"].text(), target["name"].text(), {}, patch.location()};
  // Kyverno has a ClusterPolicy too.
  if (contains(target["group"].str(), "kyverno")) return {};
  std::vector<Patch> patches;
  try {
    for (const auto& document : documentsIn(patch, repository)) {
      if (contains(document["apiVersion"].str(), "kyverno")) continue;
      Patch& made = patches.emplace_back(aimed);
      if (document.file() != patch.file()) made.location = document.location();
      for (const auto& operation : document.items()) addOperation(made, operation, repository);
      if (!document.view().isObject()) continue;
      if (!target.present())
        made = {document["kind"].view().text(), std::string(rules::nameOf(document.view())), {}, made.location};
      made.fields = leavesOf(document.view(), "");
      made.writers = document.writers();
    }
  } catch (const UserError& error) {
    patches = {aimed};
    patches.front().fields = {""};
    patches.front().fault = error;
  }
  return patches;
}

std::vector<Patch> patchesOf(const SourcedValue& holder, Repository& repository) {
  std::vector<Patch> patches;
  const auto add = [&](const SourcedValue& entry) {
    const SourcedValue patch =
        entry["path"].present() ? entry["path"] : (entry["patch"].present() ? entry["patch"] : entry);
    std::ranges::move(readPatch(entry["target"].view(), patch, repository), std::back_inserter(patches));
  };
  for (const auto* list : {"patchesStrategicMerge", "patches", "patchesJson6902"})
    std::ranges::for_each(holder[list].items(), add);
  for (const auto* list : {"replacements", "transformers"}) {
    for (const auto& entry : holder[list].items()) {
      try {
        for (const auto& document : documentsIn(entry["path"].present() ? entry["path"] : entry, repository)) {
          if (document["kind"].str().starts_with("Patch")) add(document);
          addReplacement(document, patches);
          for (const auto& item : (document.view().isArray() ? document : document["replacements"]).items())
            addReplacement(item, patches);
        }
      } catch (const UserError& error) {
        // A folder of transformers sets names, namespaces and labels, and one that is remote stops the build by itself.
        const auto name = (entry["path"].present() ? entry["path"] : entry).str();
        if (!isFolder(repository.beside(entry.file(), name)) && !contains(name, "://"))
          patches.push_back({.fields = {""}, .location = entry.location(), .fault = error});
      }
    }
  }
  return patches;
}

void notePatches(FoundInstall& install, const std::vector<Patch>& patches) {
  for (const auto& patch : patches) {
    if (patch.fault) throw UserError(*patch.fault);
    if (install.ofPlugin) {
      if (isOneOf(patch.kind, {"", "DaemonSet", "ConfigMap"}))
        install.patched.push_back(
            {"", "spec", fmt::format("the patch{} changes it after rendering", patch.location.at())});
      continue;
    }
    for (const auto& [kind, name] :
         {std::pair{"ClusterPolicy", "cluster-policy"}, {"NVIDIADriver", "default"}, {"GPUCluster", "gpu-cluster"}}) {
      if (!patch.aimsAt(kind, name)) continue;
      for (const auto& field : patch.fields) {
        if (field.empty() || isWithinPath(field, "spec"))
          install.patched.push_back({kind, field.empty() ? "spec" : field,
                                     fmt::format("the patch{} changes it after rendering", patch.location.at())});
      }
    }
  }
}

}  // namespace preflight::gitops
