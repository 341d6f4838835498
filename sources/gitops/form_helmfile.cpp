#include "sources/gitops/forms.hpp"
#include "sources/gitops/patches.hpp"
#include "sources/gitops/relevance.hpp"

namespace preflight::gitops {
namespace {

// A release, after the templates that it inherits from.
class HelmfileRelease {
 public:
  HelmfileRelease(const Written& helmfile, const Written& release, Site& site) : helmfile_(helmfile), site_(site) {
    inherit(release, {});
  }

  void read(Installs& found) {
    const auto name = site_.text(field("chart")).text;
    const bool local = name.starts_with('.') || name.starts_with('/') || !contains(name, ":");
    const ChartReference chart{name, field("version"),
                               local ? site_.around.repository.beside(helmfile_.file(), name) : ""};
    const auto label = "helmfile release " + clip(site_.text(field("name")).text);
    Installs installs = startInstalls(chart, label, parts_.back().first, site_);
    if (installs.empty() && namesOperatorChart(field("name").str())) noteStranger(label, parts_.back().first, site_);
    for (auto& install : installs) {
      if (site_.known(field("installed")) == "false" || isOffEverywhere(field("condition").str())) {
        site_.unjudged.push_back(fmt::format("{}{} is not installed", label, install.spot.at()));
        continue;
      }
      install.space = site_.known(helmfile_["namespace"].present() ? helmfile_["namespace"] : field("namespace"));
      layValues(install);
      notePostRendering(install);
      found.push_back(std::move(install));
    }
  }

  Written field(std::string_view name) const {
    for (auto part = parts_.rbegin(); part != parts_.rend(); ++part) {
      if (part->first[name].present() && !part->second.lists(name)) return part->first[name];
    }
    return parts_.back().first[name];
  }

 private:
  void inherit(const Written& part, View excepted) {
    // Templates may inherit from each other in a circle.
    constexpr std::size_t mostTemplates = 32;
    for (const auto& inherited : part["inherit"].items()) {
      const Written base = helmfile_["templates"][inherited["template"].str()];
      if (!base.present() || ++templates_ > mostTemplates) {
        lacking_ = inherited;
      } else {
        inherit(base, inherited["except"].view());
      }
    }
    parts_.emplace_back(part, excepted);
  }

  std::vector<Written> list(std::string_view name) const {
    std::vector<Written> all;
    for (const auto& [part, excepted] : parts_) {
      if (!excepted.lists(name)) std::ranges::move(part[name].items(), std::back_inserter(all));
    }
    return all;
  }

  bool isOffEverywhere(std::string_view condition) const {
    const auto settingIn = [&](const Written& entries, std::optional<bool> setting) {
      for (const auto& entry : entries.items()) {
        Repository& repository = site_.around.repository;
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
    return environments.empty() ? common == false : std::ranges::all_of(environments, [&](const View::Entry& entry) {
      return settingIn(helmfile_["environments"][entry.first]["values"], common) == false;
    });
  }

  void layValues(Install& install) {
    if (lacking_.present())
      install.values.obscure(fmt::format("the template inherited{} is defined elsewhere", lacking_.spot().at()));
    const bool optional = isOneOf(field("missingFileHandler").str(), {"Warn", "Info", "Debug"});
    for (const auto* name : {"valuesTemplate", "values", "secrets"}) {
      for (const auto& entry : list(name))
        entry.view().isString() ? site_.layNamedFile(install, entry, optional) : site_.layMap(install, entry);
      if (field(name).open() && (field(name).present() || name == std::string_view("values")))
        install.values.obscure(fmt::format("template code adds values{}", field(name).spot().at()));
    }
    for (const std::string_view name : {"setTemplate", "set", "setString"}) {
      for (const auto& entry : list(name)) {
        const auto path = site_.known(entry["name"]);
        Strings items;
        for (const View item : entry["values"].view().items()) items.push_back(item.text());
        const auto& listed = site_.around.repository.keep({fmt::format("{{{}}}", join(items, ","))});
        if (entry["file"].present()) {
          install.values.obscure(fmt::format("it is a file's content{}", entry.spot().at()), path);
        } else {
          site_.assign(install, path, items.empty() ? entry["value"] : Written(listed.value, entry["values"].writers()),
                       name == "setString");
        }
      }
    }
  }

  void notePostRendering(Install& install) const {
    std::vector<Patch> patches;
    for (const auto& entry : list("strategicMergePatches"))
      std::ranges::move(readPatch({}, entry, site_.around.repository), std::back_inserter(patches));
    for (const auto& entry : list("jsonPatches"))
      std::ranges::move(readPatch(entry["target"].view(), entry["patch"], site_.around.repository),
                        std::back_inserter(patches));
    notePatches(install, patches);
    for (const auto* name : {"transformers", "postRenderer"}) {
      if (field(name).present())
        install.patched.push_back({"", "spec", fmt::format("{}{} may change anything", name, field(name).spot().at())});
    }
  }

  const Written& helmfile_;
  Site& site_;
  // Each with the fields that are not inherited from it.
  std::vector<std::pair<Written, View>> parts_;
  Written lacking_;
  std::size_t templates_ = 0;
};

}  // namespace

void readHelmfile(const Written& helmfile, Site& site, Installs& found) {
  Repository& repository = site.around.repository;
  if (!contains(helmfile.file()->source.text, "gpu-operator")) return;
  // Templates and environments may stand in an earlier document, or in a base.
  Written whole;
  for (const auto& document : repository.documentsOf(*helmfile.file())) {
    for (const auto& base : document["bases"].items()) {
      const File* file = repository.open(repository.beside(base.file(), base.str()), *base.file());
      for (const auto& part : file != nullptr ? repository.documentsOf(*file) : std::vector<Written>())
        whole = mergedOver(whole, part, repository);
    }
    whole = mergedOver(whole, document, repository);
  }
  for (const auto& entry : helmfile["releases"].items()) {
    HelmfileRelease release(whole, entry, site);
    Variables own;
    for (const auto& [variable, name] : {std::pair{"Release.Name", "name"}, {"Release.Namespace", "namespace"}}) {
      if (auto text = site.known(release.field(name)); !text.empty()) own.named[variable] = {std::move(text)};
    }
    site.with(own, [&] { release.read(found); });
  }
}

}  // namespace preflight::gitops
