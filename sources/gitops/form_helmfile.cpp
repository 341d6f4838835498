#include "sources/gitops/forms.hpp"
#include "sources/gitops/patches.hpp"
#include "sources/gitops/relevance.hpp"

namespace preflight::gitops {
namespace {

// A release, after the templates that it inherits from.
class HelmfileRelease {
 public:
  HelmfileRelease(const SourcedValue& helmfile, const SourcedValue& release, BuildScope& scope)
      : helmfile_(helmfile), scope_(scope) {
    inherit(release, {});
  }

  void read(Installs& found) {
    const auto name = scope_.text(field("chart")).text;
    const bool local = name.starts_with('.') || name.starts_with('/') || !contains(name, ":");
    const ChartReference chart{name, field("version"),
                               local ? scope_.repo.repository.beside(helmfile_.file(), name) : ""};
    const auto label = "helmfile release " + clip(scope_.text(field("name")).text);
    Installs installs = startInstalls(chart, label, parts_.back().first, scope_);
    if (installs.empty() && namesChart(field("name").str()))
      noteOtherChart(label, parts_.back().first, field("chart"), scope_);
    for (auto& install : installs) {
      if (scope_.known(field("installed")) == "false" || valueOf(field("condition").str()) == "false") {
        scope_.skipped.push_back(skippedAt(install.location, Gap::Part, label + " is not installed"));
        continue;
      }
      install.ns = scope_.known(helmfile_["namespace"].present() ? helmfile_["namespace"] : field("namespace"));
      mergeReleaseValues(install);
      notePostRendering(install);
      found.push_back(std::move(install));
    }
  }

  // Whether template code, or a value that is not known, may leave it out of this environment.
  bool mayBeLeftOut() const {
    const auto condition = field("condition").str();
    return (field("installed").present() && scope_.known(field("installed")) != "true") || field("installed").open() ||
           field("installedTemplate").present() || (!condition.empty() && valueOf(condition) != "true") ||
           matchesAnyGlob(parts_.back().first.file()->source.text, {"*{{if *", "*{{ if *", "*{{- if *"});
  }

  SourcedValue field(std::string_view name) const {
    for (auto part = parts_.rbegin(); part != parts_.rend(); ++part) {
      if (part->first[name].present() && !part->second.lists(name)) return part->first[name];
    }
    return parts_.back().first[name];
  }

 private:
  void inherit(const SourcedValue& part, View excepted) {
    // Templates may inherit from each other in a circle.
    constexpr std::size_t mostTemplates = 32;
    for (const auto& inherited : part["inherit"].items()) {
      const SourcedValue base = helmfile_["templates"][inherited["template"].str()];
      if (++templates_ > mostTemplates) {
        lacking_ = inherited;
        endless_ = true;
      } else if (!base.present()) {
        lacking_ = inherited;
      } else {
        inherit(base, inherited["except"].view());
      }
    }
    parts_.emplace_back(part, excepted);
  }

  std::vector<SourcedValue> list(std::string_view name) const {
    std::vector<SourcedValue> all;
    for (const auto& [part, excepted] : parts_) {
      if (!excepted.lists(name)) std::ranges::move(part[name].items(), std::back_inserter(all));
    }
    return all;
  }

  // Of the environment. Empty if it is not known.
  std::string valueOf(std::string_view path) const {
    const auto& named = scope_.variables().named;
    const auto setting = named.find(fmt::format("Values.{}", path));
    return setting != named.end() ? setting->second.text : "";
  }

  void mergeFiles(FoundInstall& install, const SourcedValue& name, bool optional) {
    const auto pattern = scope_.known(name);
    const bool glob = pattern.find_first_of("*?[") != std::string::npos && !contains(pattern, "://");
    const Strings paths = glob ? scope_.repo.repository.matchingBeside(name.file(), pattern) : Strings();
    if (paths.size() > 1)
      addOnce(
          install.remarks,
          fmt::format("the glob{} matches several files, which helmfile 1.5 refuses; they are merged in order of name",
                      name.location().at()));
    for (const auto& path : paths) scope_.mergeFile(install, path, name);
    if (paths.empty()) scope_.mergeNamedFile(install, name, optional);
  }

  void mergeReleaseValues(FoundInstall& install) {
    if (endless_) throw faultAt(lacking_, "inherits from too many templates, or from itself");
    if (lacking_.present())
      install.values.markUnknown(
          fmt::format("the template inherited{} is defined elsewhere", lacking_.location().at()));
    const SourcedValue handler =
        field("missingFileHandler").present() ? field("missingFileHandler") : helmfile_["missingFileHandler"];
    const bool optional = isOneOf(handler.str(), {"Warn", "Info", "Debug"});
    for (const auto* name : {"valuesTemplate", "values", "secrets"}) {
      for (const auto& listed : list(name)) {
        const SourcedValue entry = name == std::string_view("secrets") ? listed.asSecret() : listed;
        entry.view().isString() ? mergeFiles(install, entry, optional) : scope_.mergeMap(install, entry);
      }
      if (field(name).open() && (field(name).present() || name == std::string_view("values")))
        install.values.markUnknown(fmt::format("template code adds values{}", field(name).location().at()));
    }
    for (const std::string_view name : {"setTemplate", "set", "setString"}) {
      for (const auto& entry : list(name)) {
        const auto path = scope_.known(entry["name"]);
        Strings items;
        for (const View item : entry["values"].view().items()) items.push_back(item.text());
        const auto& listed = scope_.repo.repository.keep({fmt::format("{{{}}}", join(items, ","))});
        if (entry["file"].present()) {
          install.values.markUnknown(fmt::format("it is a file's content{}", entry.location().at()), path);
        } else if (!items.empty() || !entry["value"].view().text().empty() || entry["value"].open()) {
          // helmfile passes over an empty value.
          scope_.assign(install, path,
                        items.empty() ? entry["value"] : SourcedValue(listed.value, entry["values"].writers()),
                        name == "setString");
        }
      }
    }
  }

  void notePostRendering(FoundInstall& install) const {
    std::vector<Patch> patches;
    for (const auto& entry : list("strategicMergePatches"))
      std::ranges::move(readPatch({}, entry, scope_.repo.repository), std::back_inserter(patches));
    for (const auto& entry : list("jsonPatches"))
      std::ranges::move(readPatch(entry["target"].view(), entry["patch"], scope_.repo.repository),
                        std::back_inserter(patches));
    notePatches(install, patches);
    for (const auto* name : {"transformers", "postRenderer"}) {
      if (field(name).present())
        install.patched.push_back(
            {"", "spec", fmt::format("{}{} may change anything", name, field(name).location().at())});
    }
  }

  const SourcedValue& helmfile_;
  BuildScope& scope_;
  // Each with the fields that are not inherited from it.
  std::vector<std::pair<SourcedValue, View>> parts_;
  SourcedValue lacking_;
  bool endless_ = false;
  std::size_t templates_ = 0;
};

// Returns whether all of them could be read.
bool addStateValues(const SourcedValue& entries, Repository& repository, Variables& variables) {
  const auto add = [&](const SourcedValue& values) {
    for (const auto* name : {"Values", "StateValues", "Environment.Values"}) addVariables(variables, values, name);
  };
  for (const auto& entry : entries.items()) {
    if (!entry.view().isString()) {
      add(entry);
      continue;
    }
    const bool glob = entry.str().find_first_of("*?[") != std::string_view::npos;
    const Strings paths = glob ? repository.matchingBeside(entry.file(), std::string(entry.str()))
                               : Strings{repository.beside(entry.file(), entry.str())};
    if (paths.empty()) return false;
    for (const auto& path : paths) {
      const File* file = repository.open(path, *entry.file());
      if (file == nullptr) return false;
      add(repository.documentOf(*file));
    }
  }
  return true;
}

// What templates can use in each environment that is declared, or else in the default one.
std::map<std::string, Variables> environmentsOf(const SourcedValue& helmfile, Repository& repository) {
  std::map<std::string, Variables> environments;
  for (const auto& [name, settings] : helmfile["environments"].view().entries()) environments[name];
  const bool declared = !environments.empty();
  if (!declared) environments["default"];
  for (auto& [name, variables] : environments) {
    const SourcedValue own = helmfile["environments"][name];
    // A file that cannot be read may override any value.
    if (!addStateValues(helmfile["values"], repository, variables) ||
        !addStateValues(own["values"], repository, variables) || own["secrets"].present())
      variables = {};
    if (declared) variables.named["Environment.Name"] = {name};
  }
  return environments;
}

// The environments in which a release comes out the same share one install.
void readInEach(HelmfileRelease release, const std::map<std::string, Variables>& environments, BuildScope& scope,
                Installs& found) {
  std::map<std::string, std::pair<Strings, FoundInstall>> distinct;
  std::vector<rules::Skipped> unread;
  std::optional<UserError> firstFault;
  const auto skippedBefore = scope.skipped.size();
  for (auto [environment, variables] : environments) {
    for (const auto& [variable, name] : {std::pair{"Release.Name", "name"}, {"Release.Namespace", "namespace"}}) {
      if (auto text = scope.known(release.field(name)); !text.empty()) variables.named[variable] = {std::move(text)};
    }
    Installs installs;
    scope.with(variables, [&, &name = environment] {
      try {
        release.read(installs);
      } catch (const MissingFileError& error) {
        // Beside named environments, the default one is often declared only so that helmfile runs without -e.
        unread.push_back(
            skippedFor(error, name == "default" || release.mayBeLeftOut() ? Gap::Part : Gap::UnreadInstall));
        firstFault = firstFault.value_or(error);
      } catch (const UserError& error) {
        unread.push_back(skippedFor(error, Gap::UnreadInstall));
        firstFault = firstFault.value_or(error);
      }
    });
    for (auto& install : installs) {
      const auto identity = fmt::format("{} {} {} {}", install.label, install.ns, install.version.release.str(),
                                        dump(install.values.ofRelease()));
      distinct.try_emplace(identity, Strings(), std::move(install)).first->second.first.push_back(environment);
    }
  }
  if (distinct.empty() && firstFault) throw UserError(*firstFault);
  // It is installed somewhere, so it is no news that some environment leaves it out.
  if (!distinct.empty()) scope.skipped.resize(skippedBefore);
  std::ranges::move(unread, std::back_inserter(scope.skipped));
  for (auto& [identity, entry] : distinct) {
    auto& [names, install] = entry;
    if (names.size() < environments.size()) install.label += fmt::format(" ({})", clip(join(names)));
    found.push_back(std::move(install));
  }
}

}  // namespace

void readHelmfile(const SourcedValue& helmfile, BuildScope& scope, Installs& found) {
  Repository& repository = scope.repo.repository;
  if (!mentionsChart(helmfile.file()->source.text)) return;
  // Templates and environments may stand in an earlier document, or in a base.
  SourcedValue whole;
  for (const auto& document : repository.documentsOf(*helmfile.file())) {
    for (const auto& base : document["bases"].items()) {
      const File* file = repository.open(repository.beside(base.file(), base.str()), *base.file());
      for (const auto& part : file != nullptr ? repository.documentsOf(*file) : std::vector<SourcedValue>())
        whole = mergedOver(whole, part, repository);
    }
    whole = mergedOver(whole, document, repository);
  }
  const auto environments = environmentsOf(whole, repository);
  for (const auto& entry : helmfile["releases"].items())
    readInEach(HelmfileRelease(whole, entry, scope), environments, scope, found);
}

}  // namespace preflight::gitops
