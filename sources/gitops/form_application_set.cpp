#include "sources/gitops/forms.hpp"
#include "sources/gitops/relevance.hpp"

namespace preflight::gitops {
namespace {

// A matrix of large lists must not run away.
constexpr std::size_t kMostApplications = 10000;

struct Generated {
  Variables parameters;
  // The generator's own template, if it has one.
  SourcedValue overrides;
  // It has no other parameters, apart from those of a git generator's path.
  bool complete = false;
  // Its generator could not be read, and may give a parameter of any name.
  bool unread = false;
};
using Generation = std::vector<Generated>;

Generated withParameters(Variables parameters, const SourcedValue& element) {
  addVariables(parameters, element, "");
  return {.parameters = std::move(parameters), .complete = !contains(dump(element.view()), "{{")};
}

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
        made.push_back({.parameters = parametersOfPath(match.second), .complete = true});
    }
  }
  for (const auto& rule : git["files"].items()) {
    for (const auto& [path, relative] : repository.matching(git.file(), scope.known(rule["path"]))) {
      try {
        const File* file = repository.open(path, *git.file());
        const SourcedValue content = file != nullptr ? repository.documentOf(*file) : SourcedValue();
        for (const auto& entry : content.view().isArray() ? content.items() : std::vector{content}) {
          made.push_back(withParameters(
              parametersOfPath(contains(relative, "/") ? relative.substr(0, relative.rfind('/')) : "."), entry));
        }
      } catch (const UserError&) {
        // Its parameters stay unknown; it may well be another application's.
        made.push_back({.unread = true});
      }
    }
  }
  return made;
}

Generated joined(Generated first, const Generated& second) {
  for (const auto& [name, variable] : second.parameters.named) first.parameters.named[name] = variable;
  first.complete = first.complete && second.complete;
  first.unread = first.unread || second.unread;
  return first;
}

Generation generate(const SourcedValue& generator, bool goTemplate, BuildScope& scope);

Generation fromMatrix(const SourcedValue& matrix, bool goTemplate, BuildScope& scope) {
  Generation made;
  for (const auto& first : generate(matrix["generators"].item(0), goTemplate, scope)) {
    scope.with(first.parameters, [&] {
      for (auto& second : generate(matrix["generators"].item(1), goTemplate, scope)) {
        if (made.size() == kMostApplications) throw faultAt(matrix, "makes too many applications to judge");
        // The first generator wins. Without goTemplate, Argo CD refuses two that disagree.
        if (first.unread && goTemplate)
          std::erase_if(second.parameters.named, [](const auto& entry) { return !namesChart(entry.second.text); });
        made.emplace_back(joined(second, first)).overrides = first.overrides;
      }
    });
  }
  return made;
}

Generation fromMerge(const SourcedValue& merge, bool goTemplate, BuildScope& scope) {
  const auto generators = merge["generators"].items();
  Generation made = generate(merge["generators"].item(0), goTemplate, scope);
  for (std::size_t index = 1; index < generators.size(); ++index) {
    for (const auto& later : generate(generators[index], goTemplate, scope)) {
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

bool isDeselected(const Generated& generated, View selector) {
  const Variables& parameters = generated.parameters;
  const auto fails = [&](std::string_view key, std::string_view relation, const std::vector<View>& values) {
    const auto found = parameters.named.find(key);
    if (found == parameters.named.end())
      return generated.complete && !key.starts_with("path") && isOneOf(relation, {"In", "Exists"});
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
Generation generate(const SourcedValue& generator, bool goTemplate, BuildScope& scope) {
  Generation made;
  for (const auto& [type, content] : generator.view().entries()) {
    if (type == "selector") continue;
    const SourcedValue settings = generator[type];
    for (const auto& element : settings["elements"].items()) made.push_back(withParameters({}, element));
    if (type == "git") made = fromGit(settings, scope);
    if (type == "matrix") made = fromMatrix(settings, goTemplate, scope);
    if (type == "merge") made = fromMerge(settings, goTemplate, scope);
    if (made.empty() && (type != "list" || content["elementsYaml"].present()))
      made.push_back({.unread = isOneOf(type, {"list", "plugin"}) || content["files"].present()});
    for (auto& one : made) {
      if (content["values"].isObject()) addVariables(one.parameters, settings["values"], "values");
      if (content["template"].present()) one.overrides = settings["template"];
    }
  }
  std::erase_if(made, [&](const Generated& one) { return isDeselected(one, generator.view()["selector"]); });
  return made;
}

}  // namespace

void readApplicationSet(const SourcedValue& set, BuildScope& scope, Installs& found) {
  Repository& repository = scope.repo.repository;
  const SourcedValue spec = set["spec"];
  auto generators = spec["generators"].items();
  for (const auto& generator : generators) {
    for (const auto& generated : generate(generator, spec["goTemplate"].view().flag(), scope)) {
      SourcedValue application = mergedOver(spec["template"], generated.overrides, repository);
      std::string patchFault;
      try {
        if (spec["goTemplate"].view().flag() && spec["templatePatch"].present())
          application = mergedOver(application, repository.parseText(spec["templatePatch"]), repository);
      } catch (const UserError&) {
        patchFault = fmt::format("only Argo CD can run the templatePatch{}", spec["templatePatch"].location().at());
      }
      Installs installs;
      scope.with(generated.parameters, [&] {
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
