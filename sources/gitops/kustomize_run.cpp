// What kubectl and Flux make of a build.
#include <filesystem>

#include <ranges>
#include "io/system/process.hpp"
#include "io/system/system.hpp"
#include "sources/gitops/forms.hpp"
#include "sources/gitops/kustomize.hpp"
#include "sources/gitops/relevance.hpp"

namespace preflight::gitops {
namespace {

// An applier's own patches and components wrap the folder in one more kustomization, as Flux writes it.
std::string buildOutput(const Build& build, Tools& tools) {
  const auto run = [&](const std::string& folder) {
    // Without --enable-helm and the like, it runs nothing else.
    return tools.outputOf({"kubectl", "kustomize", "--load-restrictor=LoadRestrictionsNone", folder});
  };
  if (!build.applier.present()) return run(build.folder);
  const TemporaryFolder wrapper;
  const auto relative = [&](const std::string& path) {
    return std::filesystem::relative(path, wrapper.path()).string();
  };
  Json kustomization = Json::object();
  for (const auto& path : build.resources) kustomization["resources"].push_back(relative(path));
  for (const View path : build.settings["components"].view().items())
    kustomization["components"].push_back(relative(fmt::format("{}/{}", build.folder, path.str())));
  if (build.settings["patches"].present()) kustomization["patches"] = copyOf(build.settings["patches"].view());
  for (const auto* name : {"namespace", "targetNamespace"}) {
    if (build.settings[name].present()) kustomization["namespace"] = build.settings[name].str();
  }
  replaceFile(wrapper.path() + "/kustomization.yaml", dump(kustomization));
  return run(wrapper.path());
}

// The name may have gained a prefix, a suffix or a hash.
std::vector<const SourcedValue*> originalsOf(View built, const std::vector<SourcedValue>& originals) {
  std::vector<const SourcedValue*> found;
  for (const auto& original : originals) {
    const auto name = rules::nameOf(original.view());
    if (original.view()["kind"] != built["kind"] || !contains(rules::nameOf(built), name)) continue;
    if (!found.empty() && name.size() > rules::nameOf(found.front()->view()).size()) found.clear();
    if (found.empty() || name == rules::nameOf(found.front()->view())) found.push_back(&original);
  }
  return found;
}

// Whether a patch may have deleted it.
bool mayBeDeleted(const Build& build, const SourcedValue& original) {
  return rules::annotationsOf(original.view())["config.kubernetes.io/local-config"].present() ||
         std::ranges::any_of(build.patches, [&](const auto& entry) {
           return entry.first->aimsAt(original["kind"].str(), rules::nameOf(original.view())) &&
                  has(entry.first->fields, "");
         });
}

// For each built object, the originals that it was made of. Throws UserError if one of the operator's was lost.
std::vector<std::vector<const SourcedValue*>> matchOriginals(const Build& build, const std::vector<Json>& built,
                                                             const std::vector<SourcedValue>& originals) {
  std::vector<std::vector<const SourcedValue*>> matches;
  std::set<const SourcedValue*> taken;
  for (const auto& object : built) {
    const auto& found = matches.emplace_back(originalsOf(object, originals));
    taken.insert(found.begin(), found.end());
  }
  for (const auto& original : originals) {
    if (taken.contains(&original)) continue;
    const auto isOfKind = [&](View object) { return object["kind"] == original["kind"].view(); };
    // A patch may give an object any name, so what is left over on both sides belongs together.
    std::size_t index = 0;
    while (index < built.size() && (!matches[index].empty() || !isOfKind(built[index]))) ++index;
    const bool matters = formOf(original.view(), nullptr) != nullptr || isPolicyKind(original["kind"].str());
    if (index < built.size()) {
      matches[index] = {&original};
    } else if (matters && std::ranges::none_of(built, isOfKind) && !mayBeDeleted(build, original)) {
      throw UserError(fmt::format("kubectl kustomize printed no {}", clip(original["kind"].str())));
    }
  }
  return matches;
}

// The patches that may have written an object, the last first, and then its originals.
std::vector<SourcedValue::Writer> writersOf(const Build& build, View object,
                                            const std::vector<const SourcedValue*>& sources) {
  if (sources.empty()) return {{.location = build.top().location()}};
  const auto kind = object["kind"].str();
  std::vector<SourcedValue::Writer> writers;
  for (const auto& [patch, subtree] : std::views::reverse(build.patches)) {
    if ((patch->aimsAt(kind, rules::nameOf(sources.front()->view())) || patch->aimsAt(kind, rules::nameOf(object))) &&
        build.reaches(subtree, sources.front()->file()))
      writers.insert(writers.end(), patch->writers.begin(), patch->writers.end());
  }
  for (const SourcedValue* source : sources)
    writers.insert(writers.end(), source->writers().begin(), source->writers().end());
  return writers;
}

}  // namespace

std::vector<SourcedValue> runKustomize(const Build& build, const std::vector<SourcedValue>& originals,
                                       Repository& repository) {
  if (!build.remote.empty())
    throw UserError(fmt::format("kustomize would need {}, which is not among the files, and nothing is fetched",
                                clip(build.remote)));
  std::vector<Json> printed;
  manifest::readObjects(
      manifest::Source::fromBytes("kubectl kustomize", buildOutput(build, repository.tools())),
      {.onObject = [&](manifest::Object object) { printed.push_back(std::move(object.tree.value)); }});
  const auto matches = matchOriginals(build, printed, originals);

  std::vector<SourcedValue> built;
  for (std::size_t index = 0; index < printed.size(); ++index) {
    const auto& sources = matches[index];
    const auto writers = writersOf(build, printed[index], sources);
    // Whether or not references gain a generator's hash, they mean this object.
    if (!sources.empty() && sources.front()->view()["behavior"].present()) {
      Json unhashed = printed[index];
      unhashed["metadata"]["name"] = rules::nameOf(sources.front()->view());
      built.emplace_back(repository.keep({std::move(unhashed)}).value, writers);
    }
    built.emplace_back(repository.keep({std::move(printed[index])}).value, writers);
  }
  return built;
}

Variables variablesOf(const SourcedValue& applier, RepoIndex& repo) {
  const SourcedValue postBuild = applier.at("spec.postBuild");
  Variables variables{.complete = true};
  const auto define = [&](const std::string& name, const SourcedValue& value) {
    variables.named[name] = {replaceAll(value.view().text(), "\n", ""), value,
                             value.location().secret ? &repo.usedSecrets : nullptr};
    if (contains(value.str(), "${")) variables.named.erase(name);
    variables.complete = variables.complete && !contains(value.str(), "${");
  };
  BuildScope scope(repo);
  for (const auto& from : postBuild["substituteFrom"].items()) {
    const auto objects =
        scope.find(applier, from["kind"].str(), from["name"].view().text(), scope.resolvedNamespace(applier));
    variables.complete = variables.complete && !objects.empty();
    for (const auto& object : objects) {
      for (const auto* map : {"data", "stringData"}) {
        for (const auto& [name, value] : object.view()[map].entries())
          define(name, dataOf(repo.repository, object, name));
      }
    }
  }
  for (const auto& [name, value] : postBuild["substitute"].view().entries())
    define(name, postBuild["substitute"][name]);
  // With no variable at all, Flux leaves even the defaults as they are.
  if (variables.named.empty() && postBuild["substituteStrategy"].str() != "Always") variables.complete = false;
  return variables;
}

}  // namespace preflight::gitops
