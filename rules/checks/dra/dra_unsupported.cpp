#include "rules/predict/driver.hpp"
#include "rules/predict/issue_table.hpp"

namespace preflight::rules {
namespace {

void findIssuesOfGates(const Context& context, Findings& findings) {
  matchIssues(context, context.catalog().draIssues, false, findings);
}

void findIssuesOfDraNodes(const Context& context, Findings& findings) {
  matchIssues(context, context.catalog().draIssues, true, findings);
}

bool isTooOld(const Catalog& catalog, std::string_view text) {
  const auto version = Version::parse(text);
  return catalog.has(Trait::NvidiaNumbering, version) && !catalog.has(Trait::ServesDra, version);
}

Finding oldDriver(std::string path, std::string_view version, std::string_view where) {
  return {.path = std::move(path),
          .subject = std::string(version),
          .message = fmt::format(
              "driver {}{} is older than NVIDIA supports under a GPUCluster; the DRA driver may not work with it",
              clip(version), where),
          .advice = "move to a newer driver branch when the nodes may restart, or use a ClusterPolicy"};
}

void findOldDrivers(const Context& context, Findings& findings) {
  const Catalog& catalog = context.catalog();
  if (context.subject() == Subject::NvidiaDriver) {
    const auto version = context.object().at("spec.version").text();
    if (isTooOld(catalog, version) && !context.objects(Kind::GpuCluster).empty())
      findings.push_back(oldDriver("spec.version", version, ""));
    return;
  }
  for (const auto& [key, driver] : context.objects(Kind::NvidiaDriver)) {
    // One among the checked files speaks for itself.
    const auto version = driver.view().at("spec.version").text();
    if (!driver.planned && isTooOld(catalog, version))
      findings.push_back(oldDriver("spec", version, " of NVIDIADriver " + clip(nameOf(driver.view()))));
  }
  if (!context.objects(Kind::NvidiaDriver).empty()) return;
  for (const auto& [version, nodes] :
       context.targets(kDraDriver).by([](const NodeProfile& node) { return node.driverVersion; })) {
    if (isTooOld(catalog, version))
      findings.emplace_back(oldDriver("spec", version, " on " + nodes.describe())).nodes = nodes.affected();
  }
}

void findSecondDraDriver(const Context& context, Findings& findings) {
  for (const auto& [key, daemonSet] : context.objects(Kind::DaemonSet)) {
    if (!isForeignDraDriver(daemonSet.view())) continue;
    findings.push_back({
        .path = "spec.draDriver",
        .subject = key,
        .message = fmt::format("{} runs NVIDIA's DRA driver from a release of its own, and NVIDIA does not support "
                               "that beside a GPUCluster",
                               ObjectName::of(daemonSet.view()).describe()),
        .advice =
            "keep that release and leave the GPUCluster out; NVIDIA says to move to a GPUCluster only on a new cluster",
    });
  }
}

}  // namespace

Rule draUnsupported() {
  return {
      .id = "dra-unsupported",
      .summary = "A GPUCluster's feature gates, nodes or driver are outside what NVIDIA supports",
      .severity = "warning",
      .details =
          "Covers feature gates that exclude each other, an old Kubernetes or driver, a runtime without CDI, a kubelet "
          "that keeps its files elsewhere, and a second DRA driver. The operator checks none of these. Most are rows "
          "of rules/data/dra.json.",
      .symptoms = {"GPUCluster notReady", "pods with a resource claim stay Pending"},
      .fix = "Each finding names the setting or version that is needed.",
      .checks = {{{Subject::GpuCluster}, findIssuesOfGates},
                 {{Subject::GpuCluster}, findIssuesOfDraNodes, {Kind::Node}},
                 {{Subject::GpuCluster, Subject::NvidiaDriver},
                  findOldDrivers,
                  {},
                  {Kind::Node, Kind::NvidiaDriver, Kind::GpuCluster}},
                 {{Subject::GpuCluster}, findSecondDraDriver, {}, {Kind::DaemonSet}}},
  };
}

}  // namespace preflight::rules
