#include "sources/gitops/grouping.hpp"
#include "rules/predict/config_maps.hpp"

namespace preflight::gitops {
namespace {

bool foundsUnit(const Manifest& manifest) {
  const auto kind = rules::kindOf(manifest.object.view());
  return kind == rules::Kind::ClusterPolicy || kind == rules::Kind::GpuCluster;
}

// As clusters/home/apps and clusters/work/apps are.
bool areOfTwoClusters(std::string_view folder, std::string_view other) {
  const auto names = split(folder, '/');
  // Nearness counts the root too.
  const auto shared = std::max<std::size_t>(nearness(folder, other), 1) - 1;
  return shared > 0 && shared < names.size() &&
         isOneOf(names[shared - 1], {"clusters", "environments", "envs", "overlays", "sites"});
}

// An overlay's version of an object takes the place of its base's, or is laid over it.
bool isOfOverlay(const Manifest* manifest) {
  return manifest->object["behavior"].present() ? isOneOf(manifest->object["behavior"].str(), {"merge", "replace"})
                                                : manifest->read == nullptr;
}

}  // namespace

void Grouping::place(std::size_t unit, std::string folder, std::optional<std::size_t> build) {
  if (build) byBuild_[*build].insert(unit);
  for (; !folder.empty(); folder.erase(folder.rfind('/'))) byFolder_[folder].insert(unit);
  byFolder_[""].insert(unit);
}

void Grouping::addInstall(FoundInstall install, const std::string& folder, std::optional<std::size_t> build) {
  Strings identity{install.location.describe(), install.label, install.ns, install.version.release.str(),
                   dump(install.values.ofRelease())};
  for (const auto& unknown : install.values.unknowns()) identity.push_back(unknown.reason);
  for (const auto& patched : install.patched) identity.push_back(patched.reason);
  if (install.ofPlugin) {
    auto& plugin = plugins_.try_emplace(join(identity, "\n"), PluginInstall{std::move(install), folder}).first->second;
    if (build) plugin.builds.insert(*build);
    return;
  }
  const auto [known, isNew] = byIdentity_.emplace(join(identity, "\n"), units_.size());
  if (isNew) units_.push_back({std::move(install)});
  place(known->second, folder, build);
}

void Grouping::addManifest(const Manifest& manifest, std::string folder, std::set<std::size_t> builds) {
  waiting_.push_back({&manifest, std::move(folder), std::move(builds)});
}

void Grouping::placePolicy(const Waiting& policy) {
  const auto join = [&](const std::string& identity, std::optional<std::size_t> build) {
    const auto [known, isNew] = byIdentity_.emplace(identity, units_.size());
    if (isNew) units_.emplace_back();
    place(known->second, policy.folder, build);
    units_[known->second].manifests.push_back(policy.manifest);
  };
  // An overlay that patches it has a version of its own.
  const bool built = policy.manifest->read == nullptr;
  join(built ? fmt::format("build {}", *policy.builds.begin()) : "folder " + policy.folder,
       policy.builds.empty() ? std::nullopt : std::optional(*policy.builds.begin()));
}

std::set<std::size_t> Grouping::ownersOf(const std::set<std::size_t>& builds) {
  std::set<std::size_t> owners;
  for (const auto build : builds) owners.insert(byBuild_[build].begin(), byBuild_[build].end());
  return owners;
}

std::set<std::size_t> Grouping::nearestTo(std::string folder) {
  while (!byFolder_.contains(folder)) folder.erase(folder.rfind('/'));
  return byFolder_[folder];
}

void Grouping::addPluginUnits() {
  for (auto& [identity, plugin] : plugins_) {
    auto others = ownersOf(plugin.builds);
    if (others.empty()) others = nearestTo(plugin.folder);
    std::erase_if(others, [&, &folder = plugin.folder](std::size_t other) {
      const auto& install = units_[other].install;
      return install && install->location.file != nullptr && areOfTwoClusters(folder, install->location.file->folder());
    });
    for (const auto other : others) units_[other].companions.push_back(units_.size());
    Unit& unit = units_.emplace_back(Unit{std::move(plugin.install)});
    if (!others.empty()) unit.companions = {*others.begin()};
  }
}

// Overlays that share an install may each give it another ConfigMap of one name. Each such choice is a unit.
void Grouping::splitByConfigs(std::size_t place, Discovery& discovery) {
  std::map<std::string_view, std::vector<const Waiting*>> byName;
  for (const Manifest* manifest : units_[place].manifests) {
    if (rules::holdsGpuSettings(manifest->object.view()))
      byName[rules::nameOf(manifest->object.view())].push_back(&waiting_[manifest->index]);
  }
  std::erase_if(byName, [](const auto& entry) { return entry.second.size() < 2; });
  std::set<std::size_t> builds;
  for (const auto& [name, rivals] : byName) {
    for (const Waiting* rival : rivals) builds.insert(rival->builds.begin(), rival->builds.end());
  }
  std::set<std::set<std::size_t>> omissions;
  for (const auto build : builds) {
    std::set<std::size_t> omitted;
    const auto isInBuild = [&](const Waiting* rival) { return rival->builds.contains(build); };
    for (const auto& [name, rivals] : byName) {
      for (const Waiting* rival : std::ranges::any_of(rivals, isInBuild) ? rivals : std::vector<const Waiting*>()) {
        if (!isInBuild(rival)) omitted.insert(rival->manifest->index);
      }
    }
    omissions.insert(std::move(omitted));
  }
  if (omissions.empty()) return;
  const Unit whole = units_[place];
  for (const auto& omitted : omissions) {
    const bool first = &omitted == &*omissions.begin();
    Unit& unit = first ? units_[place] : units_.emplace_back(whole);
    std::erase_if(unit.manifests, [&](const Manifest* manifest) { return omitted.contains(manifest->index); });
    std::ranges::stable_partition(unit.manifests, std::not_fn(isOfOverlay));
    for (const Manifest* manifest : first ? std::vector<const Manifest*>() : unit.manifests) {
      if (const auto contested = discovery.contested.find(manifest); contested != discovery.contested.end())
        ++contested->second;
    }
  }
}

void Grouping::finish(Discovery& discovery) {
  for (const auto& item : waiting_) {
    if (foundsUnit(*item.manifest)) placePolicy(item);
  }
  if (units_.empty()) {
    units_.emplace_back();
    place(0, "", std::nullopt);
  }
  const auto named = byIdentity_.find("folder ");
  for (auto& [manifest, folder, builds] : waiting_) {
    if (foundsUnit(*manifest)) continue;
    auto owners = ownersOf(builds);
    if (owners.empty() && folder.empty() && named != byIdentity_.end()) owners = {named->second};
    if (owners.empty()) {
      owners = nearestTo(folder);
      if (owners.size() > 1) discovery.contested[manifest] = owners.size();
    }
    for (const auto owner : owners) units_[owner].manifests.push_back(manifest);
  }
  for (std::size_t place = 0, count = units_.size(); place < count; ++place) splitByConfigs(place, discovery);
  addPluginUnits();
  discovery.units = std::move(units_);
}

}  // namespace preflight::gitops
