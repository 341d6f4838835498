// What kubectl and Flux make of a build.
#include <filesystem>

#include "io/system/process.hpp"
#include "io/system/system.hpp"
#include "sources/gitops/kustomize.hpp"

namespace preflight::gitops {
namespace {

// An applier's own patches and components wrap the folder in one more kustomization, as Flux writes it.
std::string buildOutput(const Build& build) {
  const auto run = [](const std::string& folder) {
    // Without --enable-helm and the like, it runs nothing else.
    return outputOf({"kubectl", "kustomize", "--load-restrictor=LoadRestrictionsNone", folder});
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

}  // namespace

std::vector<SourcedValue> runKustomize(const Build& build, const std::vector<SourcedValue>& originals,
                                       Repository& repository) {
  if (!build.remote.empty())
    throw UserError(fmt::format("kustomize would need {}, which is not among the files, and nothing is fetched",
                                clip(build.remote)));
  std::vector<SourcedValue> built;
  const auto take = [&](manifest::Object object) {
    const auto sources = originalsOf(object.view(), originals);
    if (sources.empty()) return;
    const View original = sources.front()->view();
    std::vector<SourcedValue::Writer> writers;
    for (auto entry = build.patches.rbegin(); entry != build.patches.rend(); ++entry) {
      const auto& [patch, subtree] = *entry;
      const auto kind = original["kind"].str();
      if ((patch->aimsAt(kind, rules::nameOf(original)) || patch->aimsAt(kind, rules::nameOf(object.view()))) &&
          build.reaches(subtree, sources.front()->file()))
        writers.insert(writers.end(), patch->writers.begin(), patch->writers.end());
    }
    for (const SourcedValue* source : sources)
      writers.insert(writers.end(), source->writers().begin(), source->writers().end());
    // Whether or not references gain a generator's hash, they mean this object.
    if (original["behavior"].present()) {
      Json unhashed = object.tree.value;
      unhashed["metadata"]["name"] = rules::nameOf(original);
      built.emplace_back(repository.keep({std::move(unhashed)}).value, writers);
    }
    built.emplace_back(repository.keep({std::move(object.tree.value)}).value, std::move(writers));
  };
  manifest::readObjects(manifest::Source::fromBytes("kubectl kustomize", buildOutput(build)), {.onObject = take});
  return built;
}

Variables variablesOf(const SourcedValue& applier, RepoIndex& repo) {
  const SourcedValue postBuild = applier.at("spec.postBuild");
  Variables variables{.complete = true};
  const auto define = [&](const std::string& name, const SourcedValue& value) {
    variables.named[name] = {replaceAll(value.view().text(), "\n", ""), value};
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
