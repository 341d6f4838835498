#include "sources/gitops/discovery.hpp"

#include "rules/predict/config_maps.hpp"
#include "sources/gitops/forms.hpp"
#include "sources/gitops/grouping.hpp"
#include "sources/gitops/kustomize.hpp"
#include "sources/gitops/other_charts.hpp"
#include "sources/gitops/relevance.hpp"
#include "sources/gitops/subscription.hpp"
#include "sources/gitops/unread.hpp"

namespace preflight::gitops {
namespace {

bool isOperatorPolicy(View object) {
  return isPolicyKind(object["kind"].str()) && rules::kindOf(object);
}

bool isForRules(View object) {
  return rules::kindOf(object) || rules::subjectOf(object) != rules::Subject::None || !foreignPodSpecs(object).empty();
}

bool isGpuConfig(const SourcedValue& object) {
  return rules::kindOf(object.view()) == rules::Kind::ConfigMap && rules::holdsGpuSettings(object.view());
}

// What reading the releases among some objects gave.
struct ReleasesRead {
  Installs installs;
  std::vector<rules::Skipped> skipped;
  // The operator's objects: its policies, its releases and what those refer to.
  std::vector<SourcedValue> concerned;
};

// A patch that changes the operator's objects, and the subtree that must be built to see the result.
struct Touch {
  const Patch* patch = nullptr;
  std::size_t subtree = 0;
};

std::optional<Touch> touchOf(const Build& build, const std::vector<SourcedValue>& concerned) {
  const auto bringsChart = [](const SourcedValue::Writer& writer) {
    return namesChart(writer.value.at("spec.chart.spec.chart").str()) ||
           namesChart(writer.value.at("spec.source.chart").str());
  };
  std::optional<Touch> touch;
  for (const auto& entry : build.patches) {
    const Patch& patch = *entry.first;
    const auto touches = [&](const SourcedValue& object) {
      return !object["helmCharts"].present() && patch.matters(object.view()) &&
             build.reaches(entry.second, object.file());
    };
    // What a remote base holds is not known, but the patch shows what it aims at.
    const bool remote =
        !build.remote.empty() && concerned.empty() &&
        (isPolicyKind(patch.kind) || (patch.name.ends_with("gpu-operator") && patch.kind != "Namespace"));
    if (!remote && std::ranges::none_of(concerned, touches) && std::ranges::none_of(patch.writers, bringsChart))
      continue;
    // Later patches are those of outer subtrees, or else of one beside it.
    const bool beside = touch && build.subtrees[touch->subtree].begin >= build.subtrees[entry.second].end;
    touch = {&patch, beside || (touch && touch->subtree == 0) ? 0 : entry.second};
  }
  const auto outside = [&](const SourcedValue& object) {
    return build.reaches(0, object.file()) && !build.reaches(touch->subtree, object.file());
  };
  if (touch && std::ranges::any_of(concerned, outside)) touch->subtree = 0;
  return touch;
}

// kustomize puts a generated name into the references that it knows, which those of a release or a policy are not.
bool isRenamedUnnoticed(const SourcedValue& generated, const Build& build) {
  const auto mayFollowName = [](const SourcedValue& kustomization) {
    return kustomization.at("generatorOptions.disableNameSuffixHash").view().flag() ||
           std::ranges::any_of(
               std::array{"configurations", "replacements", "transformers", "vars", "crds", "helmCharts"},
               [&](const char* field) { return kustomization[field].present(); });
  };
  const auto mountsConfig = [](const auto& entry) {
    return matchesAnyGlob(entry.first->source.text, {"*configMap:*", "*configMapRef:*", "*configMapKeyRef:*"});
  };
  return generated["kind"].str() == "ConfigMap" && generated["hashed"].view().flag() && build.remote.empty() &&
         std::ranges::none_of(build.kustomizations, mayFollowName) && std::ranges::none_of(build.files, mountsConfig);
}

class Discoverer {
 public:
  Discoverer(Repository& repository, const rules::Configuration& configuration, Variables given)
      : repo_{repository, configuration, std::move(given)}, kustomizations_(repository) {}

  Discovery run() {
    const auto& builds = kustomizations_.builds();
    for (std::size_t index = 0; index < builds.size(); ++index) {
      for (const auto& [file, ns] : builds[index].files) repo_.builds[file].insert(index);
    }
    for (const auto& file : repo_.repository.files()) {
      for (const auto& object : objectsOf(file)) repo_.everything.add(object);
      result_.labelsNodes = result_.labelsNodes || contains(file.source.text, "node-feature-discovery") ||
                            contains(file.source.text, "NodeFeatureRule");
    }
    for (std::size_t index = 0; index < builds.size(); ++index) readBuild(index);
    // A chart is judged by itself only once no release or chart is found to install it.
    enum class Turn { Release, ChartWithLocalDependency, OtherChart };
    const auto turnOf = [](const File& file) {
      if (file.baseName() != "Chart.yaml") return Turn::Release;
      return contains(file.source.text, "file://") ? Turn::ChartWithLocalDependency : Turn::OtherChart;
    };
    for (const Turn turn : {Turn::Release, Turn::ChartWithLocalDependency, Turn::OtherChart}) {
      for (const auto& file : repo_.repository.files()) {
        if (turnOf(file) == turn && (turn == Turn::Release || !repo_.used.contains(file.path))) readLoose(file);
      }
    }
    result_.skipped.merge(accountForOtherFiles(repo_, kustomizations_, filesRead_));
    result_.skipped.insert(kustomizations_.skipped().begin(), kustomizations_.skipped().end());
    result_.used = std::move(repo_.used);
    result_.usedSecrets = std::move(repo_.usedSecrets);
    // A fault that stops an install is named once, as that.
    std::erase_if(result_.skipped, [&](const rules::Skipped& file) {
      return file.gap == Gap::UnreadFile && std::ranges::any_of(result_.skipped, [&](const rules::Skipped& install) {
               return install.gap == Gap::UnreadInstall && install.file == file.file;
             });
    });
    grouping_.finish(result_);
    return std::move(result_);
  }

 private:
  std::vector<SourcedValue> objectsOf(const File& file) const {
    std::vector<SourcedValue> objects = kustomizations_.generatedBy(file);
    if (kustomizations_.isPatch(file) && !repo_.builds.contains(&file)) return objects;
    for (const auto& object : file.objects) objects.emplace_back(file, object.tree);
    return objects;
  }

  static void read(const SourcedValue& object, BuildScope& scope, ReleasesRead& reading) {
    if (isOperatorPolicy(object.view())) reading.concerned.push_back(object);
    scope.consulted = {object};
    try {
      Installs found = installsIn(object, scope);
      std::ranges::move(std::exchange(scope.skipped, {}), std::back_inserter(reading.skipped));
      if (found.empty()) return;
      std::ranges::move(found, std::back_inserter(reading.installs));
    } catch (const UserError& error) {
      reading.skipped.push_back(skippedFor(error, Gap::UnreadInstall, object.location()));
    }
    reading.concerned.insert(reading.concerned.end(), scope.consulted.begin(), scope.consulted.end());
  }

  void accept(ReleasesRead reading, const std::string& folder, std::optional<std::size_t> build) {
    result_.skipped.insert(reading.skipped.begin(), reading.skipped.end());
    for (const auto& object : reading.concerned) {
      if (object.file() == nullptr) continue;
      filesRead_.ofOperator.insert(object.file());
      if (build && object["kind"].str() == "ConfigMap" && !isKustomization(*object.file()) &&
          kustomizations_.isLeftOut(*object.file()))
        result_.skipped.insert(
            skippedAt(object.location(), Gap::Part,
                      fmt::format("a release takes its values from {}, but the kustomization beside it leaves it out",
                                  rules::ObjectName::of(object.view()).describe()),
                      "list it under resources, unless something else applies it"));
    }
    for (auto& install : reading.installs) {
      filesRead_.accountedFor.insert(install.location.file);
      grouping_.addInstall(std::move(install), folder, build);
    }
  }

  // In a folder, a placeholder is Flux's or a script's to fill in. In what was named, only --var does.
  void addManifest(const SourcedValue& object, const manifest::Object* read, BuildScope& scope,
                   const std::string& folder, std::set<std::size_t> builds) {
    Manifest& manifest = result_.manifests.emplace_back(Manifest{object, read, result_.manifests.size()});
    manifest.ns = isDnsLabel(scope.ns) ? scope.ns : "";
    const bool named = read != nullptr && object.file()->named;
    const View view = object.view();
    if ((!named || !repo_.given.named.empty()) && contains(dump(view), "${")) {
      Values filled;
      const bool exempt = rules::annotationsOf(view)["kustomize.toolkit.fluxcd.io/substitute"].str() == "disabled";
      filled.merge(object, exempt ? repo_.given : scope.variables());
      manifest.object = SourcedValue(repo_.repository.keep({copyOf(filled.ofRelease())}).value, object.writers());
      manifest.unknowns = filled.unknowns();
      if (!manifest.unknowns.empty() && isGpuConfig(manifest.object))
        result_.skipped.insert(
            skippedAt(object.location(), Gap::Part,
                      fmt::format("the content of {} is not judged: {}", rules::ObjectName::of(view).describe(),
                                  manifest.unknowns.front().reason)));
    }
    grouping_.addManifest(manifest, named ? "" : folder, std::move(builds));
  }

  // The objects that rules can judge in place of a Subscription, or of a request in another chart's values.
  void addStandIns(const SourcedValue& document, BuildScope& scope, const std::string& folder,
                   const std::set<std::size_t>& builds) {
    const auto add = [&](Json object) {
      addManifest(SourcedValue(repo_.repository.keep({std::move(object)}).value, document.writers()), nullptr, scope,
                  folder, builds);
    };
    if (isOperatorSubscription(document.view())) add(operatorOfSubscription(document.view(), repo_.configuration));
    const auto [maps, unread] = gpuLimitsIn(document, repo_.repository);
    result_.skipped.insert(unread.begin(), unread.end());
    for (const auto& limits : maps) {
      add(workloadAsking(limits.view(), document.view()));
      result_.manifests.back().limits = limits;
    }
  }

  BuildScope scopeOf(std::size_t index, const std::vector<SourcedValue>& objects) {
    const Build& build = kustomizations_.builds()[index];
    BuildScope scope(repo_);
    scope.build = index;
    scope.findVariables = [this, &build] { return variablesOf(build.applier, repo_); };
    for (const auto& object : objects) scope.own.add(object);
    return scope;
  }

  // Records why not, if a fault stands between the build and the operator's objects.
  bool isBuildable(const Build& build, const std::vector<SourcedValue>& concerned) {
    const auto reachesOperator = [&](std::size_t subtree) {
      return std::ranges::any_of(concerned,
                                 [&](const SourcedValue& object) { return build.reaches(subtree, object.file()); });
    };
    for (std::size_t subtree = 1; subtree < build.subtrees.size(); ++subtree) {
      if (reachesOperator(subtree)) filesRead_.ofOperator.insert(build.subtrees[subtree].kustomization);
    }
    std::optional<UserError> fault;
    if (build.endless && reachesOperator(0)) fault.emplace("this kustomization includes itself, or too many files");
    for (const auto& [patch, subtree] : build.patches) {
      if (patch->fault && reachesOperator(subtree)) fault = patch->fault;
    }
    if (fault) result_.skipped.insert(skippedFor(*fault, Gap::UnreadInstall, build.top().location()));
    return !fault;
  }

  void readBuild(std::size_t index) {
    const Build& build = kustomizations_.builds()[index];
    std::vector<SourcedValue> objects;
    Strings namespaces;
    for (const auto& [file, ns] : build.files) {
      std::ranges::move(objectsOf(*file), std::back_inserter(objects));
      namespaces.resize(objects.size(), ns);
    }
    BuildScope scope = scopeOf(index, objects);
    ReleasesRead reading;
    for (std::size_t place = 0; place < objects.size(); ++place) {
      scope.ns =
          contains(namespaces[place], "{") ? expand(namespaces[place], scope.variables()).text : namespaces[place];
      const std::size_t before = reading.installs.size();
      read(objects[place], scope, reading);
      if (!objects[place]["helmCharts"].present()) continue;
      // kustomize would fetch the chart, so its patches cannot be run.
      for (auto& install : std::span(reading.installs).subspan(before)) {
        for (const auto& [patch, subtree] : build.patches) {
          if (!patch->fault && build.reaches(subtree, objects[place].file())) notePatches(install, {*patch});
        }
      }
    }
    if (!reading.concerned.empty()) std::ranges::copy_if(objects, std::back_inserter(reading.concerned), isGpuConfig);
    const auto touch = touchOf(build, reading.concerned);
    if (!isBuildable(build, reading.concerned)) return;
    if (touch) {
      readPatched(index, *touch);
    } else {
      accept(std::move(reading), build.folder, index);
    }
    for (std::size_t place = 0; place < build.files.size(); ++place) {
      const bool built =
          touch && build.subtrees[touch->subtree].begin <= place && place < build.subtrees[touch->subtree].end;
      const std::string& ns = build.files[place].second;
      scope.ns = contains(ns, "{") ? expand(ns, scope.variables()).text : ns;
      if (!built && asWritten_.insert(build.files[place].first).second)
        addManifests(*build.files[place].first, scope, &build);
    }
  }

  void readPatched(std::size_t index, const Touch& touch) {
    const Build& whole = kustomizations_.builds()[index];
    const Build::Subtree& subtree = whole.subtrees[touch.subtree];
    const Build part = subtree.kustomization != nullptr ? kustomizations_.buildOf(*subtree.kustomization) : whole;
    const SourceLocation top = part.top().location();
    std::vector<SourcedValue> objects;
    try {
      for (const auto& [file, ns] : part.files) std::ranges::move(objectsOf(*file), std::back_inserter(objects));
      objects = runKustomize(part, objects, repo_.repository);
    } catch (const UserError& error) {
      result_.skipped.insert(
          skippedAt(top, Gap::UnreadInstall,
                    fmt::format("this overlay is not judged: the patch{} changes the operator's objects, but {}",
                                touch.patch->location.at(), error.what()),
                    "see that kubectl kustomize can build it, or build it elsewhere and pipe the result into "
                    "gpu-preflight check -"));
      return;
    }
    BuildScope scope = scopeOf(index, objects);
    if (subtree.kustomization != nullptr) scope.ns = expand(whole.files[subtree.begin].second, scope.variables()).text;
    ReleasesRead reading;
    for (const auto& object : objects) {
      read(object, scope, reading);
      if (isForRules(object.view())) addManifest(object, nullptr, scope, whole.folder, {index});
      if (object.file() != nullptr) addStandIns(object, scope, whole.folder, {index});
    }
    for (auto& install : reading.installs)
      install.remarks.push_back("as kubectl kustomize builds the overlay" + top.at());
    accept(std::move(reading), whole.folder, index);
  }

  // A chart's own template makes it, with a content that only Helm knows.
  void addTemplatedConfig(const SourcedValue& config, BuildScope& scope, const std::set<std::size_t>& builds) {
    const Json unread = {{"apiVersion", "v1"},
                         {"kind", "ConfigMap"},
                         {"metadata", {{"name", rules::nameOf(config.view())}}},
                         {"unread", true}};
    addManifest(SourcedValue(repo_.repository.keep({unread}).value, config.writers()), nullptr, scope,
                config.file()->folder(), builds);
  }

  void addManifests(const File& file, BuildScope& scope, const Build* build) {
    const auto builds = build != nullptr ? repo_.builds[&file] : std::set<std::size_t>();
    for (const auto& generated : kustomizations_.generatedBy(file)) {
      if (build != nullptr && rules::holdsGpuSettings(generated.view()) && isRenamedUnnoticed(generated, *build)) {
        result_.skipped.insert(skippedAt(
            generated.location(), Gap::Part,
            fmt::format("{} is not judged: kustomize adds a hash to its name, and does not put that into Helm values",
                        rules::ObjectName::of(generated.view()).describe()),
            "give the generator options.disableNameSuffixHash: true"));
      } else if (rules::kindOf(generated.view())) {
        addManifest(generated, nullptr, scope, file.folder(), builds);
      }
    }
    for (const auto& object : file.objects) {
      const View view = object.view();
      if (file.templated) {
        if (isGpuConfig(SourcedValue(file, object.tree)))
          addTemplatedConfig(SourcedValue(file, object.tree), scope, builds);
        continue;
      }
      const bool leftOut =
          build == nullptr && kustomizations_.isLeftOut(file, rules::kindOf(view) == rules::Kind::ConfigMap);
      addStandIns(SourcedValue(file, object.tree), scope, file.folder(), builds);
      if (!isForRules(view)) continue;
      const auto changes = [&](const auto& entry) {
        return entry.first->matters(view) && build->reaches(entry.second, &file) &&
               std::ranges::any_of(entry.first->fields, [](const auto& field) {
                 return field.empty() || contains(field, "runtimeClassName") || contains(field, "resourceClaims");
               });
      };
      const bool patched = build != nullptr && rules::subjectOf(view) == rules::Subject::Workload &&
                           std::ranges::any_of(build->patches, changes);
      const bool config = isGpuConfig(SourcedValue(file, object.tree));
      // A rule reports it as absent if a policy names it.
      if (leftOut && !config && rules::kindOf(view) == rules::Kind::ConfigMap) continue;
      if (patched || (leftOut && (isOperatorPolicy(view) || config))) {
        result_.skipped.insert(skippedAt(
            {&file, {object.line()}}, Gap::Part,
            fmt::format("{} is not judged: {}", rules::ObjectName::of(view).describe(),
                        patched ? "a patch changes how it gets its GPU" : "the nearest kustomization leaves it out")));
      } else {
        addManifest(SourcedValue(file, object.tree), &object, scope, file.folder(), builds);
      }
    }
  }

  void readLoose(const File& file) {
    if (repo_.builds.contains(&file) || kustomizations_.isPatch(file)) return;
    BuildScope scope(repo_);
    ReleasesRead reading;
    for (const auto& object : file.objects) read(SourcedValue(file, object.tree), scope, reading);
    accept(std::move(reading), file.folder(), std::nullopt);
    addManifests(file, scope, nullptr);
  }

  RepoIndex repo_;
  Kustomizations kustomizations_;
  Grouping grouping_;
  Discovery result_;
  std::set<const File*> asWritten_;
  FilesRead filesRead_;
};

}  // namespace

Discovery discover(Repository& repository, const rules::Configuration& configuration, Variables given) {
  return Discoverer(repository, configuration, std::move(given)).run();
}

}  // namespace preflight::gitops
