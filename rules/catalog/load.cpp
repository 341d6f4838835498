#include "rules/catalog/embedded.hpp"
#include "rules/catalog/field_reader.hpp"

namespace preflight::rules {
namespace {

DriverRow readDriver(const Field& row) {
  row.allow({"date", "source", "confidence"});
  const auto status = row["status"].choice({"current", "retired", "incomplete"});
  using enum DriverRow::Status;
  return {row["version"].text(),
          row["version"].version(),
          status == "current" ? Current : (status == "retired" ? Retired : Incomplete),
          row["published"].texts(),
          row["maybe"].texts(),
          row["missing"].texts()};
}

NeverPublished readNeverPublished(const Field& row) {
  return {row["os"].text(), row["versions"].optionalRange(), row["interimOnly"].flag(), row.confidence()};
}

PrecompiledJob readPrecompiledJob(const Field& row) {
  return {row["os"].text(), row["branch"].text(), row["kernel"].text(), row["flavours"].texts()};
}

OperatorRelease readRelease(const Field& row) {
  row.allow({"date", "source", "confidence"});
  return {row["release"].text(), row["release"].version(), row["driver"].text(), row["toolkit"].text()};
}

TraitRow readTrait(const Field& row) {
  row.allow({"means", "source"});
  return {row["of"].text() == "operator", row["versions"].range()};
}

std::vector<TraitRow> readTraits(const Field& table) {
  std::vector<TraitRow> traits;
  traits.reserve(kTraitNames.size());
  for (const auto name : kTraitNames) traits.push_back(table[name].as(readTrait));
  return traits;
}

ShortTag readShortTag(const Field& row) {
  row.allow({"source"});
  return {row["os"].text(), row["versions"].optionalRange(), row["release"].range()};
}

Flavour readFlavour(const Field& row) {
  row.allow({"source"});
  return {row["id"].text(),
          row["kubelet"].textOrEmpty(),
          row["providerID"].textOrEmpty(),
          row["labels"].texts(),
          row["ownRuntime"].textOrEmpty(),
          row["ownEndpoint"].textOrEmpty(),
          row["containerName"].textOrEmpty(),
          row["containerImage"].textOrEmpty(),
          row["handler"].textOrEmpty()};
}

std::vector<Version> distinctReleasesOf(const Catalog& catalog) {
  std::set<std::vector<bool>> seen;
  std::vector<Version> distinct;
  for (const auto& release : catalog.releases) {
    std::vector<bool> traits;
    traits.reserve(catalog.traits.size());
    for (const auto& trait : catalog.traits)
      traits.push_back(trait.ofOperator && trait.versions.contains(release.version));
    for (const auto& tag : catalog.shortTags) traits.push_back(tag.release.contains(release.version));
    for (const auto& systems : catalog.packageSystems) traits.push_back(systems.release.contains(release.version));
    for (const auto& row : catalog.hosts.smiFolders) traits.push_back(row.release.contains(release.version));
    if (seen.insert(std::move(traits)).second) distinct.push_back(release.version);
  }
  return distinct;
}

Layout readLayout(const Field& row) {
  return {row["id"].text(),
          row["name"].text(),
          row["socket"].text(),
          row["config"].textOrEmpty(),
          row["configSource"].textOrEmpty(),
          row["markers"].texts(),
          row["detectsToolkit"].flag(),
          row["dataDir"].textOrEmpty(),
          row["ownConfig"].textOrEmpty(),
          row.confidence()};
}

RuntimeSupport readRuntimeSupport(const Field& row) {
  row.confidence();
  return {row["runtime"].text(), row["versions"].range(), row["advice"].text()};
}

ToolkitVariable readToolkitVariable(const Field& row) {
  row.allow({"source"});
  return {row["name"].text(), row["toolkit"].range(),        row["allowed"].texts(),
          row["list"].flag(), row["whenConfiguring"].flag(), row["unless"].textOrEmpty()};
}

std::vector<PluginSetting> readPluginSettings(const Field& section) {
  section.allow({"source"});
  return section["rows"].list<PluginSetting>([](const Field& row) {
    return PluginSetting{row["key"].text(),
                         row["type"].choice({"text", "texts", "duration", "switch", "numbers", "patterns", "sharing"}),
                         row["plugin"].optionalRange(),
                         row["allowed"].texts(),
                         row["variable"].textOrEmpty(),
                         row["setByOperator"].flag()};
  });
}

PackageSystems readPackageSystems(const Field& row) {
  row.allow({"source"});
  return {row["os"].texts(), row["release"].range()};
}

Vulnerability readVulnerability(const Field& row) {
  row.confidence();
  return {row["id"].text(), row["toolkit"].range(), row["fixed"].version(), row["mode"].choice({"", "cdi", "legacy"})};
}

Bulletin readBulletin(const Field& row) {
  row.confidence();
  return {row["id"].text(), row["component"].text(), row["affected"].range(), row["fixed"].range()};
}

GpuLimit readGpuLimit(const Field& row) {
  return {row["name"].text(),
          row["families"].texts(),
          row["products"].texts(),
          row["drivers"].optionalRange(),
          row["drivers"].present() ? row["need"].text() : row["need"].textOrEmpty(),
          row["modules"].choice({"", "open", "proprietary"}),
          row.confidence()};
}

KernelLimit readKernelLimit(const Field& row) {
  row.confidence();
  return {row["kernels"].range(),        row["flavour"].textOrEmpty(), row["os"].texts(),      row["drivers"].range(),
          row["proprietaryOnly"].flag(), row["cause"].text(),          row["firstGood"].text()};
}

IgnoredField readIgnoredField(const Field& row) {
  row.confidence();
  return {row["field"].text(), row["release"].range(), row["defaults"].texts(), row["effect"].text(),
          row["fix"].text()};
}

RetiredImage readRetiredImage(const Field& row) {
  row.confidence();
  return {row["reference"].text(), row["release"].range()};
}

MovedKey readMovedKey(const Field& row) {
  return {row["key"].text(), row["instead"].textOrEmpty(),
          row["instead"].present() ? row["fix"].textOrEmpty() : row["fix"].text()};
}

void checkHeader(const Field& root) {
  if (!root.view().isObject()) root.fail("must be a map with a format and a date");
  if (root["format"].view().integer() != Catalog::kFormat) {
    root["format"].fail(
        fmt::format("must be {}, the only format that this release of gpu-preflight reads", Catalog::kFormat));
  }
  if (!parseTime(root["date"].text())) root["date"].fail("must be a date such as 2026-08-17");
}

Catalog readCatalog(const Field& root) {
  checkHeader(root);
  const auto [signedBranches, signedSystems] = root["signed"].as([](const Field& row) {
    return std::pair{row["branches"].texts(), row["os"].texts()};
  });
  const Strings otherTags = root["otherTags"].texts();
  Catalog catalog{
      .date = parseTime(root["date"].text()).value_or(Time()),
      .sources = root["sources"].texts(),
      .drivers = root["drivers"].list<DriverRow>(readDriver),
      .neverPublished = root["neverPublished"].list<NeverPublished>(readNeverPublished),
      .precompiled = root["precompiled"].list<PrecompiledJob>(readPrecompiledJob),
      .signedBranches = signedBranches,
      .signedSystems = signedSystems,
      .otherTags = {otherTags.begin(), otherTags.end()},
      .releases = root["releases"].list<OperatorRelease>(readRelease),
      .traits = readTraits(root["traits"]),
      .shortTags = root["shortTags"].list<ShortTag>(readShortTag),
      .distributions = root["distributions"].list<Flavour>(readFlavour),
      .clouds = root["clouds"].list<Flavour>(readFlavour),
      .closedSystems = root["closedSystems"].texts(),
      .readOnlySystems = root["readOnlySystems"].texts(),
      .baselineSystems = root["baselineSystems"].texts(),
      .layouts = root["layouts"].list<Layout>(readLayout),
      .nriRuntimes = root["nriRuntimes"].list<RuntimeSupport>(readRuntimeSupport),
      .cdiRuntimes = root["cdiRuntimes"].list<RuntimeSupport>(readRuntimeSupport),
      .toolkitVariables = root["toolkitVariables"].list<ToolkitVariable>(readToolkitVariable),
      .pluginSettings = root["pluginSettings"].as(readPluginSettings),
      .packageSystems = root["packageSystems"].list<PackageSystems>(readPackageSystems),
      .vulnerabilities = root["vulnerabilities"].list<Vulnerability>(readVulnerability),
      .bulletins = root["bulletins"].list<Bulletin>(readBulletin),
      .gpus = root["gpus"].list<GpuLimit>(readGpuLimit),
      .kernels = root["kernels"].list<KernelLimit>(readKernelLimit),
      .knownIssues = root["knownIssues"].list<Issue>(readSourcedIssue),
      .platforms = root["platforms"].list<Issue>(readSourcedIssue),
      .draIssues = root["draIssues"].list<Issue>(readSourcedIssue),
      .hosts = root["hosts"].as(readHostRows),
      .upgrades = root["upgrades"].as(readUpgradeRows),
      .providers = readProviderRows(root),
      .ignoredFields = root["ignoredFields"].list<IgnoredField>(readIgnoredField),
      .retiredImages = root["retiredImages"].list<RetiredImage>(readRetiredImage),
      .ownFailures = root["failures"].present() ? std::optional(failureModelWith(root["failures"])) : std::nullopt,
      .ownChart = root["chart"].present() ? std::optional(root["chart"].as(readChartModel)) : std::nullopt,
      .movedKeys = root["movedKeys"].list<MovedKey>(readMovedKey),
      .shownFields = root["shownFields"].texts(),
      .shownVariables = root["shownVariables"].texts(),
      .chartKeys = root["chartKeys"].map<decltype(Catalog::chartKeys)>(&Field::texts),
  };
  if (catalog.releases.empty()) root["releases"].fail("must not be empty");
  if (catalog.layouts.empty() || catalog.layouts.front().id != "stock") root["layouts"].fail("must start with stock");
  std::ranges::sort(catalog.drivers, {}, &DriverRow::version);
  std::ranges::sort(catalog.releases, {}, &OperatorRelease::version);
  catalog.distinctReleases = distinctReleasesOf(catalog);
  return catalog;
}

Json builtInDocument() {
  Json document = Json::object();
  for (const auto& [name, text] : embeddedDataFiles()) {
    if (isOneOf(name, {kChartFile, kPluginChartFile, kOperandsFile}) || name.starts_with(kFailuresFolder)) continue;
    Json file = Json::parse(text);
    document.get_ref<Json::object_t&>().merge(file.get_ref<Json::object_t&>());
  }
  return document;
}

ChartModel readEmbeddedChart(std::string_view name) {
  const Json file = Json::parse(std::ranges::find(embeddedDataFiles(), name, &DataFile::name)->text);
  return Field(file, "")["chart"].as(readChartModel);
}

}  // namespace

const ChartModel& builtInChartModel() {
  static const ChartModel builtIn = readEmbeddedChart(kChartFile);
  return builtIn;
}

const ChartModel& pluginChartModel() {
  static const ChartModel builtIn = readEmbeddedChart(kPluginChartFile);
  return builtIn;
}

std::string Catalog::ageWarning(Time now) const {
  constexpr std::chrono::days kFreshFor{90};
  if (now - date <= kFreshFor) return {};
  return fmt::format(
      "the catalog is over {} days old, and may lack new driver images; to renew it, run gpu-preflight catalog refresh "
      "--registry nvcr.io -o catalog.json, then pass --catalog catalog.json",
      kFreshFor.count());
}

Catalog Catalog::builtIn() {
  return Field(builtInDocument(), "").as(readCatalog);
}

Catalog Catalog::withFile(const Json& file) {
  checkHeader(Field(file, ""));
  Json document = builtInDocument();
  // Code asks for traits by name, so a file cannot take away those that came after it.
  Json traits = document["traits"];
  document.update(file);
  if (document["traits"].is_object()) traits.update(std::exchange(document["traits"], {}));
  if (document["traits"].is_null()) document["traits"] = std::move(traits);
  return Field(document, "").as(readCatalog);
}

}  // namespace preflight::rules
