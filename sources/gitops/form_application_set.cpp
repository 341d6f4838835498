#include "sources/gitops/forms.hpp"

namespace preflight::gitops {
namespace {

// A matrix of large lists must not run away.
constexpr std::size_t kMostApplications = 10000;

struct Generated {
  Variables parameters;
  // The generator's own template, if it has one.
  SourcedValue overrides;
};
using Generation = std::vector<Generated>;

Variables parametersOfPath(const std::string& folder) {
  Variables parameters;
  const auto segments = split(folder, '/');
  const std::string base(segments.empty() ? "" : segments.back());
  for (const auto* name : {"path", "path.path"}) parameters.named[name] = {folder};
  for (const auto* name : {"path.basename", "path.basenameNormalized"}) parameters.named[name] = {base};
  for (std::size_t index = 0; index < segments.size(); ++index) {
    for (const auto& name : {fmt::format("path[{}]", index), fmt::format("index .path.segments {}", index)})
      parameters.named[name] = {std::string(segments[index])};
  }
  return parameters;
}

Generation fromGit(const SourcedValue& git, BuildScope& scope) {
  Repository& repository = scope.repo.repository;
  Generation made;
  const auto rules = git["directories"].items();
  for (const auto& rule : rules) {
    if (rule["exclude"].view().flag()) continue;
    for (const auto& match : repository.matching(git.file(), scope.known(rule["path"]))) {
      const auto excludes = [&](const SourcedValue& other) {
        return other["exclude"].view().flag() && matchesGlob(match.second, other["path"].view().text());
      };
      if (isFolder(match.first) && std::ranges::none_of(rules, excludes))
        made.push_back({parametersOfPath(match.second)});
    }
  }
  for (const auto& rule : git["files"].items()) {
    for (const auto& [path, relative] : repository.matching(git.file(), scope.known(rule["path"]))) {
      try {
        const File* file = repository.open(path, *git.file());
        const SourcedValue content = file != nullptr ? repository.documentOf(*file) : SourcedValue();
        for (const auto& entry : content.view().isArray() ? content.items() : std::vector{content}) {
          made.push_back({parametersOfPath(contains(relative, "/") ? relative.substr(0, relative.rfind('/')) : ".")});
          addVariables(made.back().parameters, entry, "");
        }
      } catch (const UserError&) {
        // Its parameters stay unknown; it may well be another application's.
        made.emplace_back();
      }
    }
  }
  return made;
}

Generated joined(Generated first, const Generated& second) {
  for (const auto& [name, variable] : second.parameters.named) first.parameters.named[name] = variable;
  return first;
}

Generation generate(const SourcedValue& generator, BuildScope& scope);

Generation fromMatrix(const SourcedValue& matrix, BuildScope& scope) {
  Generation made;
  for (const auto& first : generate(matrix["generators"].item(0), scope)) {
    scope.with(first.parameters, [&] {
      for (const auto& second : generate(matrix["generators"].item(1), scope)) {
        if (made.size() == kMostApplications) throw faultAt(matrix, "makes too many applications to judge");
        // The first generator wins. Without goTemplate, Argo CD refuses two that disagree.
        made.push_back({joined(second, first).parameters, first.overrides});
      }
    });
  }
  return made;
}

Generation fromMerge(const SourcedValue& merge, BuildScope& scope) {
  const auto generators = merge["generators"].items();
  Generation made = generate(merge["generators"].item(0), scope);
  for (std::size_t index = 1; index < generators.size(); ++index) {
    for (const auto& later : generate(generators[index], scope)) {
      const auto valueOf = [](const Generated& of, View key) {
        const auto found = of.parameters.named.find(key.str());
        return found != of.parameters.named.end() ? std::optional(found->second.text) : std::nullopt;
      };
      const auto keys = merge["mergeKeys"].view().items();
      for (std::size_t place = 0, count = made.size(); place < count; ++place) {
        if (made.size() > kMostApplications) throw faultAt(merge, "makes too many applications to judge");
        const auto agrees = [&](View key) { return valueOf(made[place], key) == valueOf(later, key); };
        const auto mayAgree = [&](View key) {
          return !valueOf(made[place], key) || !valueOf(later, key) || agrees(key);
        };
        if (!std::ranges::all_of(keys, mayAgree)) continue;
        const bool certain = std::ranges::all_of(keys, [&](View key) { return valueOf(later, key) && agrees(key); });
        if (certain) {
          made[place] = joined(made[place], later);
        } else {
          made.push_back(joined(made[place], later));
        }
      }
    }
  }
  return made;
}

// Unless the parameters are `complete`, one that is missing may have any value.
bool isDeselected(const Variables& parameters, View selector, bool complete) {
  const auto fails = [&](std::string_view key, std::string_view relation, const std::vector<View>& values) {
    const auto found = parameters.named.find(key);
    if (found == parameters.named.end()) return complete && isOneOf(relation, {"In", "Exists"});
    const bool listed = std::ranges::any_of(values, [&](View value) { return value.text() == found->second.text; });
    return relation == "DoesNotExist" || (relation == "In" && !listed) || (relation == "NotIn" && listed);
  };
  return std::ranges::any_of(selector["matchLabels"].entries(),
                             [&](const View::Member& label) { return fails(label.first, "In", {label.second}); }) ||
         std::ranges::any_of(selector["matchExpressions"].items(), [&](View term) {
           return fails(term["key"].str(), term["operator"].str(), term["values"].items());
         });
}

// A generator that needs a cluster or a service makes one application, whose parameters are unknown.
Generation generate(const SourcedValue& generator, BuildScope& scope) {
  Generation made;
  for (const auto& [type, content] : generator.view().entries()) {
    if (type == "selector") continue;
    const SourcedValue settings = generator[type];
    for (const auto& element : settings["elements"].items()) addVariables(made.emplace_back().parameters, element, "");
    if (type == "git") made = fromGit(settings, scope);
    if (type == "matrix") made = fromMatrix(settings, scope);
    if (type == "merge") made = fromMerge(settings, scope);
    if (made.empty() && (type != "list" || content["elementsYaml"].present())) made.emplace_back();
    for (auto& one : made) {
      if (content["values"].isObject()) addVariables(one.parameters, settings["values"], "values");
      if (content["template"].present()) one.overrides = settings["template"];
    }
  }
  const View list = generator.view()["list"];
  const bool complete =
      list["elements"].isArray() && !list["elementsYaml"].present() && !contains(dump(list["elements"]), "{{");
  std::erase_if(
      made, [&](const Generated& one) { return isDeselected(one.parameters, generator.view()["selector"], complete); });
  return made;
}

}  // namespace

void readApplicationSet(const SourcedValue& set, BuildScope& scope, Installs& found) {
  Repository& repository = scope.repo.repository;
  const SourcedValue spec = set["spec"];
  auto generators = spec["generators"].items();
  for (const auto& generator : generators) {
    for (const auto& [parameters, overrides] : generate(generator, scope)) {
      SourcedValue application = mergedOver(spec["template"], overrides, repository);
      std::string patchFault;
      try {
        if (spec["goTemplate"].view().flag() && spec["templatePatch"].present())
          application = mergedOver(application, repository.parseText(spec["templatePatch"]), repository);
      } catch (const UserError&) {
        patchFault = fmt::format("only Argo CD can run the templatePatch{}", spec["templatePatch"].location().at());
      }
      Installs installs;
      scope.with(parameters, [&] {
        readApplication(application, scope, installs);
        for (auto& install : installs) {
          install.label =
              fmt::format("{} ({})", labelOf(set, scope), clip(scope.text(application.at("metadata.name")).text));
          if (!patchFault.empty()) install.values.markUnknown(patchFault);
          found.push_back(std::move(install));
        }
      });
    }
  }
}

}  // namespace preflight::gitops
