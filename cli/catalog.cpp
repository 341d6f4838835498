#include "cli/values.hpp"
#include "io/system/error.hpp"
#include "rules/base/wrap.hpp"
#include "rules/catalog/driver_images.hpp"
#include "rules/chart/render.hpp"
#include "sources/manifest/yaml.hpp"

namespace preflight::cli {
namespace {

// "rhel9" takes in rhel9.4, and "rhel" every RHEL.
bool isWithin(std::string_view name, std::string_view wanted) {
  if (wanted.empty() || name == wanted) return true;
  if (!name.starts_with(wanted)) return false;
  const auto next = name.substr(wanted.size(), 1);
  return isDigits(wanted.substr(wanted.size() - 1)) ? next == "." : isDigits(next);
}

std::string systemsWithin(const Strings& systems, std::string_view wanted) {
  Strings kept;
  std::ranges::copy_if(systems, std::back_inserter(kept), [&](const auto& os) { return isWithin(os, wanted); });
  return join(kept, " ");
}

std::string asTable(const std::vector<Strings>& rows) {
  std::vector<std::size_t> widths(rows.front().size());
  for (const auto& row : rows) {
    for (std::size_t column = 0; column < row.size(); ++column)
      widths[column] = std::max(widths[column], row[column].size());
  }
  std::string table;
  for (const auto& row : rows) {
    std::string line;
    for (std::size_t column = 0; column < row.size(); ++column)
      line += fmt::format("{:<{}}  ", printable(row[column]), widths[column]);
    table += wrapped(trim(line), Terminal::ofStdout().width, std::string(line.size() - widths.back() - 2, ' ')) + "\n";
  }
  return table;
}

std::string whyNoImage(const rules::Catalog& catalog, const std::string& os) {
  const auto* never =
      rules::neverPublished(catalog, rules::OperatingSystem::fromTag(os).value_or(rules::OperatingSystem{os, ""}));
  if (never == nullptr) return "The catalog lists no driver image that matches.\n";
  return fmt::format(
      "NVIDIA has never published a driver image for {} ({} confidence). Use the host's driver, with "
      "driver.enabled=false.\n",
      printable(os), toString(never->confidence));
}

}  // namespace

int catalogShowCommand(const Arguments& arguments) {
  const rules::Catalog catalog = loadCatalog(arguments.catalogFile);
  const std::string os = replaceAll(lowercase(arguments.os), " ", "");
  std::vector<Strings> rows{{"DRIVER", "STATUS", "IMAGE", "SYSTEMS"}};
  for (auto row = catalog.drivers.rbegin(); row != catalog.drivers.rend(); ++row) {
    if (!isWithin(row->name, arguments.driver)) continue;
    using Status = rules::DriverRow::Status;
    const char* status =
        row->status == Status::Current ? "current" : (row->status == Status::Retired ? "retired" : "incomplete");
    const std::size_t before = rows.size();
    for (const auto& [label, systems] :
         {std::pair{"published", &row->published}, {"maybe", &row->maybe}, {"missing", &row->missing}}) {
      if (auto names = systemsWithin(*systems, os); !names.empty())
        rows.push_back({row->name, status, label, std::move(names)});
    }
    if (rows.size() == before && os.empty()) rows.push_back({row->name, status, "unknown", ""});
  }
  const bool any =
      std::ranges::any_of(std::span(rows).subspan(1), [](const Strings& row) { return row[2] != "missing"; });
  writeStdout(any ? asTable(rows) : whyNoImage(catalog, os));
  writeStdout(fmt::format("\nCatalog of {}.\n", formatDate(catalog.date)));
  for (const auto& source : catalog.sources)
    writeStdout(wrapped(printable(source), Terminal::ofStdout().width, "  ") + "\n");
  if (const auto warning = catalog.ageWarning(currentTime()); !warning.empty()) printNote(warning);
  return 0;
}

int catalogRenderCommand(const Arguments& arguments) {
  const rules::Configuration configuration = configure(arguments);
  const auto release = rules::detectRelease(configuration.catalog, {}, configuration.operatorVersion, {}, {});
  gitops::Repository repository;
  gitops::Values values;
  const UserValues given(arguments, repository);
  given.mergeInto(values);
  const auto rendering = rules::render(chartFor(release), values.ofChart(), "gpu-operator", configuration.parseYaml);
  if (!rendering.refusals.empty())
    throw UserError(
        fmt::format("the chart does not render, because of {}; check says why", rendering.refusals.front().key));
  for (const auto& key : rendering.unrendered) printNote(key + " is left out, as only Helm can render it");
  for (const auto& object : rendering.objects) writeStdout("---\n" + manifest::toYaml(object));
  return 0;
}

int catalogRefreshCommand(const Arguments& arguments) {
  const registry::Client client(arguments.registry);
  if (!ImageReference{.path = arguments.repository}.valid())
    throw UserError("--repository takes a path such as nvidia/driver");
  const auto source = fmt::format("{}/{}", arguments.registry.hosts.front(), arguments.repository);
  Json file;
  try {
    file = rules::catalogFromListing(rules::Catalog::builtIn(), client.listTags(arguments.repository), source,
                                     currentTime());
  } catch (const std::runtime_error& error) {
    throw UserError(fmt::format("cannot list {}, so nothing was written: {}", source, error.what()));
  }
  isOneOf(arguments.outputFile, {"", "-"}) ? writeStdout(report::prettyJson(file))
                                           : replaceFile(arguments.outputFile, report::prettyJson(file));
  return 0;
}

}  // namespace preflight::cli
