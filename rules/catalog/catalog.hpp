#pragma once

#include <functional>
#include <set>
#include <stdexcept>

#include "rules/base/time.hpp"
#include "rules/catalog/chart_model.hpp"
#include "rules/catalog/failure_model.hpp"
#include "rules/catalog/host_rows.hpp"
#include "rules/catalog/provider_rows.hpp"
#include "rules/catalog/release.hpp"
#include "rules/catalog/upgrade_rows.hpp"

namespace preflight::rules {

// One driver version, and the OS tags that it has images for.
struct DriverRow {
  // Only a current version still gains images. An incomplete one predates or postdates the records.
  enum class Status { Current, Retired, Incomplete };
  std::string name;
  Version version;
  Status status = Status::Incomplete;
  Strings published;
  Strings maybe;
  Strings missing;
};

struct NeverPublished {
  std::string os;
  std::optional<VersionRange> versions;
  // Only Ubuntu's releases between the LTS ones.
  bool interimOnly = false;
  Confidence confidence = Confidence::Low;
};

struct PrecompiledJob {
  std::string os;
  std::string branch;
  std::string kernel;
  Strings flavours;
};

struct OperatorRelease {
  std::string name;
  Version version;
  std::string driver;
  std::string toolkit;
};

struct TraitRow {
  bool ofOperator = false;
  VersionRange versions;
};

// A system whose image tags some releases spell with the major version alone.
struct ShortTag {
  std::string os;
  std::optional<VersionRange> versions;
  VersionRange release;
};

// How a Node gives away its distribution or its cloud. Any one sign is enough.
struct Flavour {
  std::string id;
  // Part of the kubelet's version, the start of the provider ID, and label keys.
  std::string kubelet;
  std::string providerId;
  Strings labels;
  // If it brings its own containerd: part of that one's version, and of its endpoint.
  std::string ownRuntime;
  std::string ownEndpoint;
  // If its nodes can be containers: how their names, or their OS images, start.
  std::string containerName;
  std::string containerImage;
  // What its GPU images call NVIDIA's runtime handler, if not nvidia.
  std::string handler;
};

// Where a distribution keeps its containerd.
struct Layout {
  std::string id;
  std::string name;
  std::string socket;
  // Set only where the toolkit must be told them.
  std::string config;
  std::string configSource;
  // Parts of a path that give this distribution away.
  Strings markers;
  // It rewrites its config at each start and finds the toolkit by itself, so the socket is enough.
  bool detectsToolkit = false;
  // Its default data directory, and under that the config to name along with the socket, if there is one.
  std::string dataDir;
  std::string ownConfig;
  Confidence confidence = Confidence::Low;

  auto operator<=>(const Layout&) const = default;  // NOLINT(readability-implicit-bool-conversion)
};

// A variable with whose other values the toolkit exits.
struct ToolkitVariable {
  std::string name;
  VersionRange toolkit;
  // Globs; none for a switch.
  Strings allowed;
  // Several, with commas between.
  bool list = false;
  // It is read only when the toolkit configures the runtime, or only when this other one is unset.
  bool whenConfiguring = false;
  std::string unless;
};

// A key of the device plugin's config, and the variable that overrides it, if there is one.
struct PluginSetting {
  std::string key;
  // "text", "texts" (one or a list), "switch", "numbers", "patterns" or "sharing".
  std::string type;
  std::optional<VersionRange> plugin;
  // Empty if any value of the type will do.
  Strings allowed;
  std::string variable;
  bool setByOperator = false;
};

// Systems for which some releases know where package sources and certificates go.
struct PackageSystems {
  Strings os;
  VersionRange release;
};

struct RuntimeSupport {
  std::string runtime;
  VersionRange versions;
  std::string advice;
};

struct Vulnerability {
  std::string id;
  VersionRange toolkit;
  Version fixed;
  // "cdi" or "legacy" if only that mode is affected.
  std::string mode;
};

// A security bulletin on the image of one section of a policy. Of a version in neither range, nothing is known.
struct Bulletin {
  std::string id;
  std::string component;
  VersionRange affected;
  VersionRange fixed;
};

struct GpuLimit {
  std::string name;
  Strings families;
  Strings products;
  std::optional<VersionRange> drivers;
  std::string need;
  // The only module type that works, if there is one.
  std::string modules;
  Confidence confidence = Confidence::Low;
};

struct KernelLimit {
  // Ubuntu's ABI number is the fourth part: 5.15.0-106 is 5.15.0.106.
  VersionRange kernels;
  std::string flavour;
  Strings os;
  VersionRange drivers;
  bool proprietaryOnly = false;
  std::string cause;
  std::string firstGood;
};

struct IgnoredField {
  std::string field;
  VersionRange release;
  Strings defaults;
  std::string effect;
  std::string fix;
};

struct RetiredImage {
  std::string reference;
  // The operator releases that have it compiled in.
  VersionRange release;
};

class CatalogError : public std::runtime_error {
 public:
  CatalogError(std::string path, const std::string& what) : std::runtime_error(what), path_(std::move(path)) {}
  // As in a finding: "drivers[3].version".
  const std::string& path() const { return path_; }

 private:
  std::string path_;
};

// The facts that rules judge by.
struct Catalog {
  static constexpr int kFormat = 1;

  Time date;
  Strings sources;
  // Oldest first, as are the releases.
  std::vector<DriverRow> drivers;
  std::vector<NeverPublished> neverPublished;
  std::vector<PrecompiledJob> precompiled;
  Strings signedBranches;
  Strings signedSystems;
  // Precompiled and other tags that a registry listing showed.
  std::set<std::string, std::less<>> otherTags;
  std::vector<OperatorRelease> releases;
  // In the order of Trait.
  std::vector<TraitRow> traits;
  std::vector<ShortTag> shortTags;
  // One release for each way in which the rules can tell releases apart.
  std::vector<Version> distinctReleases;
  std::vector<Flavour> distributions;
  std::vector<Flavour> clouds;
  // Systems on which the operator's driver and toolkit can neither run nor step aside.
  Strings closedSystems;
  // Further systems on which no package can be installed.
  Strings readOnlySystems;
  // Systems whose API server enforces the baseline Pod Security level on namespaces that name no level.
  Strings baselineSystems;
  std::vector<Layout> layouts;
  std::vector<RuntimeSupport> nriRuntimes;
  std::vector<RuntimeSupport> cdiRuntimes;
  std::vector<ToolkitVariable> toolkitVariables;
  std::vector<PluginSetting> pluginSettings;
  std::vector<PackageSystems> packageSystems;
  std::vector<Vulnerability> vulnerabilities;
  std::vector<Bulletin> bulletins;
  std::vector<GpuLimit> gpus;
  std::vector<KernelLimit> kernels;
  std::vector<Issue> knownIssues;
  std::vector<Issue> platforms;
  std::vector<Issue> draIssues;
  HostRows hosts;
  UpgradeRows upgrades;
  ProviderRows providers;
  std::vector<IgnoredField> ignoredFields;
  std::vector<RetiredImage> retiredImages;
  // From a file, in place of the built-in ones.
  std::optional<FailureModel> ownFailures;
  std::optional<ChartModel> ownChart;
  std::vector<MovedKey> movedKeys;
  // The text fields and the variables whose values a snapshot may hold.
  Strings shownFields;
  Strings shownVariables;
  // Further keys that a file declares good in every release, by parent.
  std::map<std::string, Strings, std::less<>> chartKeys;

  static Catalog builtIn();
  // The built-in catalog, with each section that the file has replaced. Throws CatalogError.
  static Catalog withFile(const Json& file);

  // That it is old, and how to renew it; empty while it is not.
  std::string ageWarning(Time now) const;

  const ChartModel& chart() const { return ownChart ? *ownChart : builtInChartModel(); }
  const FailureModel& failureModel() const { return ownFailures ? *ownFailures : builtInFailureModel(); }
  const DriverRow* driver(std::string_view name) const;
  // The newest release that is not newer than this version.
  const OperatorRelease& releaseAt(const Version& version) const;
  bool has(Trait trait, const Version& version) const {
    return traits[static_cast<std::size_t>(trait)].versions.contains(version);
  }
  // The oldest release after this version that meets a condition, or null.
  const OperatorRelease* releaseAfter(const Version& version,
                                      const std::function<bool(const OperatorRelease&)>& meets) const;
  // The stock layout if there is none of this ID.
  const Layout& layout(std::string_view id) const;
};

}  // namespace preflight::rules
