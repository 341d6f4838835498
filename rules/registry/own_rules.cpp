#include "rules/registry/own_rules.hpp"

#include <ranges>

#include "rules/catalog/field_reader.hpp"
#include "rules/chart/chart.hpp"
#include "rules/predict/issue_table.hpp"

namespace preflight::rules {
namespace {

// A misspelt name would make a condition that always holds, or never.
class NameCheck {
 public:
  NameCheck(const Catalog& catalog, bool ofValues)
      : catalog_(catalog), owner_(ofValues ? "the chart" : "a ClusterPolicy") {
    for (const auto& row : catalog.chart().fields) {
      if (ofValues) learn(row.key);
      if (!ofValues && row.field.starts_with("spec.") && row.source != "nvidiadriver") learn(row.field.substr(5));
    }
    if (!ofValues) return;
    for (const auto& row : catalog.chart().defaults) learn(row.key);
  }

  void check(const Issue& issue, const Field& row) const {
    for (const auto& condition : std::views::join(issue.when)) {
      const bool variable = condition.fact.starts_with("env");
      for (const auto path : split(condition.key, ' '))
        checkField(Field({}, condition.path), path.substr(0, variable ? path.rfind('.') : path.size()));
    }
    if (!issue.nodes) return;
    row["nodes"]["of"].choice({"", kDriver, kToolkit, kValidator, kDevicePlugin, kMigManager, kDraDriver,
                               "gpu-feature-discovery", "dcgm", "dcgm-exporter", "node-status-exporter", "vgpu-manager",
                               "vgpu-device-manager", "vfio-manager", "sandbox-device-plugin",
                               "kata-sandbox-device-plugin", "cc-manager"});
    row["nodes"]["runtime"].choice({"", "containerd", "cri-o", "docker"});
    for (const auto& condition : issue.nodes->facts) {
      if (condition.fact == "distribution") checkIds(condition, catalog_.distributions);
      if (condition.fact == "layout") checkIds(condition, catalog_.layouts);
      if (condition.fact == "cloud") checkIds(condition, catalog_.clouds);
    }
  }

 private:
  void learn(const std::string& path) {
    for (std::size_t start = 0; start < path.size();) {
      const auto end = std::min(path.find('.', start), path.size());
      Strings& names = names_[path.substr(0, start)];
      if (const auto name = path.substr(start, end - start); !has(names, name)) names.push_back(name);
      start = end + 1;
    }
  }

  // The CRD has fields that the chart never writes, so below a section only a near miss is a fault.
  void checkField(const Field& place, std::string_view path) const {
    std::string parent;
    for (const auto name : path == "nri" ? std::vector<std::string_view>() : split(path, '.')) {
      const auto known = names_.find(parent);
      if (known == names_.end()) return;
      const auto meant = nearMiss(name, known->second);
      if (meant || (parent.empty() && !has(known->second, name)))
        place.fail(fmt::format(
            "names {}, which {} does not have; {}", clip(path), owner_,
            meant ? fmt::format("did you mean {}{}?", parent, *meant) : "start with a section, as in driver.version"));
      parent.append(name).append(".");
    }
  }

  template <typename Rows>
  static void checkIds(const Condition& condition, const Rows& rows) {
    Strings known;
    for (const auto& row : rows) known.push_back(row.id);
    for (const auto& id : condition.globs) {
      if (!has(known, id)) Field({}, condition.path).fail(fmt::format("must be among {}", join(known)));
    }
  }

  const Catalog& catalog_;
  std::string_view owner_;
  // By the path before them, with its closing dot.
  std::map<std::string, Strings> names_;
};

Rule ruleOf(Issue issue) {
  const bool aboutNodes = issue.nodes.has_value();
  Rule rule{.id = issue.id,
            .summary = issue.message,
            .severity = issue.error ? "error" : "warning",
            .details = "A rule of your own.",
            .fix = issue.advice.empty() ? "Each finding gives it." : issue.advice,
            .byRelease = std::ranges::count(std::views::join(issue.when), "release", &Condition::fact) > 0};
  const auto subjects = issue.judgesValues()
                            ? std::vector{Subject::HelmValues}
                            : std::vector{Subject::ClusterPolicy, Subject::NvidiaDriver, Subject::GpuCluster};
  const auto run = [table = std::vector{std::move(issue)}, aboutNodes](const Context& context, Findings& findings) {
    matchIssues(context, table, aboutNodes, findings);
  };
  rule.checks = {{subjects,
                  run,
                  aboutNodes ? std::vector{Kind::Node} : std::vector<Kind>(),
                  {Kind::ClusterPolicy, Kind::NvidiaDriver}}};
  return rule;
}

}  // namespace

void addOwnRules(View file, Configuration& configuration) {
  if (!file.isObject()) throw CatalogError("", "must be a map with format: 1 and a list of rules");
  const NameCheck fields(configuration.catalog, false);
  const NameCheck keys(configuration.catalog, true);
  const auto addRule = [&](const Field& row) {
    Issue issue = readIssue(row);
    (issue.judgesValues() ? keys : fields).check(issue, row);
    // It becomes part of an Event's name.
    if (!isDnsLabel(issue.id)) row["id"].fail("must be up to 63 lower-case letters, digits and dashes");
    if (findRule(configuration.rules, issue.id) != nullptr) row["id"].fail("is the ID of another rule already");
    return configuration.rules.emplace_back(ruleOf(std::move(issue))).id;
  };
  Field(file, "").as([&](const Field& root) {
    if (root["format"].view().integer() != 1) root["format"].fail("must be 1");
    if (!root["rules"].present()) root["rules"].fail("is required");
    return root["rules"].list<std::string>(addRule);
  });
}

}  // namespace preflight::rules
