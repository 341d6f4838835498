#include "cli/setup.hpp"

#include "cli/kind_typos.hpp"
#include "io/system/error.hpp"
#include "rules/base/secrets.hpp"
#include "rules/base/wrap.hpp"
#include "rules/registry/own_rules.hpp"
#include "sources/kube/recording.hpp"
#include "sources/manifest/folder.hpp"
#include "sources/manifest/yaml.hpp"

namespace preflight::cli {
namespace {

Json parseEmbeddedYaml(std::string_view text) {
  try {
    return manifest::readSingleDocument(manifest::Source::fromBytes("", std::string(text))).value;
  } catch (const UserError& error) {
    throw std::runtime_error(fmt::format("line {}: {}", error.line(), error.cause()));
  }
}

// Reads a catalog or a rules file, and gives each of its faults a line.
template <typename Read>
auto readDataFile(const std::string& file, const Read& read) {
  const manifest::Tree tree = manifest::readSingleDocument(manifest::Source::read(file), printNote);
  try {
    return read(tree.value);
  } catch (const rules::CatalogError& error) {
    throw UserError(file, tree.place.nearest(error.path()).position.line, error.what());
  }
}

// Returns whether it is of a kind that rules read.
bool readClusterObject(manifest::Object object, ClusterFiles& files) {
  const View view = object.view();
  const auto fail = [&](std::string_view cause) { return UserError(object.source->name, object.line(), cause); };
  if (!view["kind"].isString())
    throw fail(
        "has no kind, so it is no Kubernetes object; --cluster takes the output of snapshot or of kubectl get -o yaml");
  try {
    if (files.observe) files.observe(view);
    if (kube::isSnapshotHeader(view)) kube::applySnapshotHeader(view, files.state);
  } catch (const std::runtime_error& error) {
    throw fail(error.what());
  }
  if (kube::isSnapshotHeader(view) || kube::isContainerLog(view)) return true;
  const auto kind = rules::kindOf(view);
  if (!kind) return false;
  if (rules::nameOf(view).empty())
    throw fail(fmt::format("this {} has no metadata.name, or one that needs quotes", view["kind"].str()));
  files.state.markKnown(*kind);
  if (kind == rules::Kind::HostFacts) {
    files.state.putFacts(view, object.source->name);
  } else if (kind == rules::Kind::Node && files.putNode) {
    files.putNode(view);
  } else {
    files.state.put(*kind, view);
  }
  if (rules::subjectOf(view) == rules::Subject::None) return true;
  auto name = rules::ObjectName::of(view);
  // Only what an excerpt must hide is kept of its content.
  Json secrets = Json::array();
  for (const auto& secret : secretsIn(view)) secrets.push_back({{"name", "secret"}, {"value", secret}});
  object.tree.value = std::move(secrets);
  files.places.insert_or_assign(std::move(name), std::move(object));
  return true;
}

}  // namespace

rules::Catalog loadCatalog(const std::string& file) {
  return file.empty() ? rules::Catalog::builtIn() : readDataFile(file, rules::Catalog::withFile);
}

const rules::Rule& requireRule(const rules::Configuration& configuration, std::string_view id) {
  if (const auto* rule = rules::findRule(configuration.rules, id)) return *rule;
  Strings ids;
  for (const auto& rule : configuration.rules) ids.emplace_back(rule.id);
  const auto meant = nearMiss(id, ids);
  throw UserError(fmt::format("there is no rule \"{}\"; {}", clip(id),
                              meant ? fmt::format("did you mean {}?", *meant) : "gpu-preflight rules lists them"));
}

rules::Configuration configure(const Arguments& arguments) {
  rules::Configuration configuration{.catalog = loadCatalog(arguments.catalogFile),
                                     .rules = rules::allRules(),
                                     .operatorVersion = Version::parse(arguments.operatorVersion),
                                     .parseYaml = parseEmbeddedYaml};
  if (!arguments.operatorVersion.empty() && configuration.operatorVersion.count < 2) {
    throw UserError(fmt::format("--operator-version takes a release such as v25.10.1, not \"{}\"",
                                clip(arguments.operatorVersion)));
  }
  for (const auto& file : arguments.rulesFiles)
    readDataFile(file, [&](View rows) { rules::addOwnRules(rows, configuration); });
  for (const auto& list : arguments.ignored) {
    for (const auto id : split(list, ',')) configuration.ignored.emplace(requireRule(configuration, id).id);
  }
  return configuration;
}

std::unique_ptr<registry::Lookups> openRegistries(const Arguments& arguments) {
  return arguments.registry.hosts.empty() ? nullptr : std::make_unique<registry::Lookups>(arguments.registry);
}

ClusterFiles emptyClusterFiles(const rules::Catalog& catalog) {
  return {{catalog, "are not in the cluster files"}};
}

ClusterFiles readClusterFiles(const Strings& paths, const rules::Catalog& catalog) {
  ClusterFiles files = emptyClusterFiles(catalog);
  readClusterFiles(paths, files);
  return files;
}

void readClusterSource(manifest::Source source, ClusterFiles& files) {
  const auto onList = [&](std::string_view apiVersion, std::string_view name) {
    if (const auto kind = rules::kindOf(apiVersion, name)) files.state.markKnown(*kind);
  };
  manifest::readObjects(
      files.sources.emplace_back(std::move(source)),
      {[&](manifest::Object object) { readClusterObject(std::move(object), files); }, onList, printNote});
}

void readClusterFiles(const Strings& paths, ClusterFiles& files) {
  KindTypos typos;
  for (const auto& path : paths) {
    // kubectl prints an empty List when it finds nothing, and nothing at all when it fails.
    bool anything = false;
    bool useful = false;
    const auto onObject = [&](manifest::Object object) {
      anything = true;
      typos.note(object);
      useful = readClusterObject(std::move(object), files) || useful;
    };
    const auto onList = [&](std::string_view apiVersion, std::string_view name) {
      anything = true;
      const auto kind = rules::kindOf(apiVersion, name);
      if (kind) files.state.markKnown(*kind);
      useful = useful || kind;
    };
    for (const auto& file : manifest::filesAt(path)) {
      manifest::readObjects(files.sources.emplace_back(manifest::Source::read(file)), {onObject, onList, printNote});
    }
    if (!anything) throw UserError(fmt::format("{}: is empty, where cluster state was expected", path));
    if (!useful) printNote(fmt::format("{}: has no Node, nor any other kind that rules read", path));
  }
}

report::Location locate(const manifest::Source& source, const manifest::Tree& tree, std::string_view path) {
  return locate(source, tree.place.nearest(path).position, secretsIn(tree.value));
}

report::Location locate(const manifest::Source& source, manifest::Position position, const Strings& secrets) {
  const auto line = source.line(position.line);
  // Minified JSON is one endless line, so only the part from the column on is shown.
  const std::size_t column = std::min(position.column - 1, line.size());
  const std::size_t from = column > 80 ? column : 0;
  const auto shown = line.substr(from, 4096);
  // Beyond that length the line holds other objects, whose secrets are not known here.
  const bool shared = line.size() > 160 && contains(shown, "value");
  return {source.name, position.line, position.column, shared ? "" : clip(hideSecrets(shown, secrets), 160),
          report::inert(hideSecrets(shown.substr(0, column - from), secrets)).size()};
}

report::Report emptyReport(const Arguments& arguments, const rules::Configuration& configuration) {
  report::Report report{.ruleList = &configuration.rules,
                        .catalogDate = configuration.catalog.date,
                        .catalogWarning = configuration.catalog.ageWarning(currentTime()),
                        .failOn = rules::errorIf(arguments.failOn == "error")};
  if (arguments.registry.hosts.empty())
    report.skipped.insert(
        {"image-missing", "images were not looked up (use --registry HOST)", rules::Skipped::Gap::Option});
  return report;
}

int deliver(const report::Report& report, const Arguments& arguments, bool toStderr) {
  using report::Detail;
  const Terminal terminal = toStderr ? Terminal::ofStderr() : Terminal::ofStdout();
  const Detail detail = arguments.quiet ? Detail::Quiet : (arguments.verbose ? Detail::Verbose : Detail::Usual);
  const std::map<std::string, std::string (*)(const report::Report&)> formats{
      {"json", report::asJson},     {"sarif", report::asSarif},       {"junit", report::asJunit},
      {"github", report::asGithub}, {"markdown", report::asMarkdown}, {"html", report::asHtml}};
  const std::string text =
      arguments.output == "text" ? report::asText(report, terminal, detail) : formats.at(arguments.output)(report);
  const auto faults = report.faults();
  // With nothing judged, the faults say it all.
  const bool onlyFaults = arguments.output == "text" && !faults.empty() && report.checked.empty();
  if (!onlyFaults) toStderr ? writeStderr(text) : writeStdout(text);
  if (arguments.output == "text" && arguments.quiet && !onlyFaults)
    writeStderr(report::unjudgedAsText(report, Terminal::ofStderr()));
  for (const auto& fault : faults) printFault(fault.describe());
  if (!faults.empty()) return 2;
  return report.failed() ? 1 : 0;
}

void printNote(std::string_view text) {
  printFault(fmt::format("note: {}", text));
}

void printFault(std::string_view text) {
  writeStderr(wrapped("gpu-preflight: " + report::inert(hideSecrets(text)), Terminal::ofStderr().width, "    ") + "\n");
}

}  // namespace preflight::cli
