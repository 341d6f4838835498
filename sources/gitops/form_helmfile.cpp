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
      if (scope_.known(field("installed")) == "false" || isOffEverywhere(field("condition").str())) {
        scope_.skipped.push_back(skippedAt(install.location, Gap::Part, label + " is not installed"));
        continue;
      }
      install.ns = scope_.known(helmfile_["namespace"].present() ? helmfile_["namespace"] : field("namespace"));
      mergeReleaseValues(install);
      notePostRendering(install);
      found.push_back(std::move(install));
    }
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

  bool isOffEverywhere(std::string_view condition) const {
    const auto settingIn = [&](const SourcedValue& entries, std::optional<bool> setting) {
      for (const auto& entry : entries.items()) {
        Repository& repository = scope_.repo.repository;
        const File* file = repository.open(repository.beside(entry.file(), entry.str()), *entry.file());
        const View value = (file != nullptr ? repository.documentOf(*file) : entry).view().at(condition);
        if (value.present() || (file == nullptr && entry.view().isString()))
          setting = value.flag() || !value.isBoolean();
      }
      return setting;
    };
    if (condition.empty()) return false;
    const auto common = settingIn(helmfile_["values"], std::nullopt);
    const auto environments = helmfile_["environments"].view().entries();
    return environments.empty() ? common == false : std::ranges::all_of(environments, [&](const View::Member& entry) {
      return settingIn(helmfile_["environments"][entry.first]["values"], common) == false;
    });
  }

  void mergeReleaseValues(FoundInstall& install) {
    if (endless_) throw faultAt(lacking_, "inherits from too many templates, or from itself");
    if (lacking_.present())
      install.values.markUnknown(
          fmt::format("the template inherited{} is defined elsewhere", lacking_.location().at()));
    const bool optional = isOneOf(field("missingFileHandler").str(), {"Warn", "Info", "Debug"});
    for (const auto* name : {"valuesTemplate", "values", "secrets"}) {
      for (const auto& listed : list(name)) {
        const SourcedValue entry = name == std::string_view("secrets") ? listed.asSecret() : listed;
        entry.view().isString() ? scope_.mergeNamedFile(install, entry, optional) : scope_.mergeMap(install, entry);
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
        } else {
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
  for (const auto& entry : helmfile["releases"].items()) {
    HelmfileRelease release(whole, entry, scope);
    Variables own;
    for (const auto& [variable, name] : {std::pair{"Release.Name", "name"}, {"Release.Namespace", "namespace"}}) {
      if (auto text = scope.known(release.field(name)); !text.empty()) own.named[variable] = {std::move(text)};
    }
    scope.with(own, [&] { release.read(found); });
  }
}

}  // namespace preflight::gitops
