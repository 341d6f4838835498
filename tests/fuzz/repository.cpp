// Runs check and plan on a folder, and writes every format of their reports.
#include <filesystem>
#include <fstream>

#include "cli/check.hpp"
#include "cli/report/plan.hpp"
#include "sources/manifest/yaml.hpp"
#include "tests/fuzz/targets.hpp"
#include "tests/support/scenario.hpp"

namespace preflight::tests {
namespace {

// A line of "=== NAME" starts a file.
void unpack(std::string_view input, const std::filesystem::path& folder) {
  std::filesystem::create_directories(folder / ".git");
  std::ofstream file(folder / "first.yaml");
  for (const auto line : rules::linesOf(input)) {
    if (!line.starts_with("=== ")) {
      file << line << '\n';
      continue;
    }
    const auto parts = split(line.substr(4), '/');
    const auto isPlain = [](std::string_view name) { return isDnsName(lowercase(name)); };
    if (parts.empty() || parts.size() > 8 || !std::ranges::all_of(parts, isPlain)) continue;
    const auto path = folder / join(parts, "/");
    std::error_code ignored;
    std::filesystem::create_directories(path.parent_path(), ignored);
    file = std::ofstream(path);
  }
}

void checkFormats(const report::Report& report) {
  report::asText(report, {}, report::Detail::Verbose);
  report::asGithub(report);
  const Json json = Json::parse(report::asJson(report));
  const Json sarif = Json::parse(report::asSarif(report));
  const bool complete = report.complete();
  if (json["complete"] != complete || sarif["runs"][0]["invocations"][0]["executionSuccessful"] != complete ||
      contains(report::asJunit(report), "<error ") == complete ||
      report::asMarkdown(report).starts_with("## gpu-preflight: incomplete") == complete)
    throw std::logic_error("the formats disagree on whether an install went unread");
}

void planWith(View values, const report::Report& report) {
  // The second has the operator installed, so its plan is an upgrade.
  for (const auto* cluster : {"{nodes: [k3s, pascal]}", "{policy: true, release: v25.10.1}"}) {
    try {
      const auto plan = rules::makePlan({&stockConfiguration(), clusterOf(yaml(cluster)), fixedNow(), nullptr, "gpu"},
                                        {.values = copyOf(values)});
      report::planAsJson(plan, report);
      report::planAsValues(plan, report);
    } catch (const std::invalid_argument&) {
      continue;
    }
  }
}

}  // namespace

void fuzzRepository(std::string_view input) {
  const TemporaryFolder folder;
  const std::filesystem::path top = folder.path();
  unpack(input, top / "repository");
  std::ofstream(top / "cluster.json") << dump(nodeObject(Json("k3s"), "node-1"));
  // With no time for it, kubectl is not started.
  const cli::Arguments arguments{
      .clusterFiles = {top / "cluster.json"}, .paths = {top / "repository"}, .commandTimeout = 0, .allowEmpty = true};
  try {
    cli::Check check(arguments, stockConfiguration());
    const report::Report& report = check.judge();
    checkFormats(report);
    const auto values = manifest::readSingleDocument(manifest::Source::read(top / "repository" / "plan.yaml"));
    if (values.value.is_object()) planWith(values.value, report);
  } catch (const UserError&) {
    return;
  }
}

}  // namespace preflight::tests
