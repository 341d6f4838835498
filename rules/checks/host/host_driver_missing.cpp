#include "rules/predict/host_driver.hpp"

namespace preflight::rules {
namespace {

// The first folder of the host's own with an nvidia-smi in this state.
std::string hostFolderWith(const Host& host, std::string_view state) {
  const auto found = std::ranges::find_if(host.smi, [&](const auto& entry) {
    return entry.second == state && !entry.first.starts_with(host_format::kDriverRoot) &&
           !isOneOf(entry.first, {"/bin", "/sbin"});
  });
  return found != host.smi.end() ? found->first : "";
}

// Completes "the host of NODES ...".
std::string whatHostHas(const Host& host) {
  if (const auto folder = hostFolderWith(host, "program"); !folder.empty())
    return fmt::format("has nvidia-smi in {}, where this release's validator does not look", folder);
  if (const auto folder = hostFolderWith(host, "broken"); !folder.empty())
    return fmt::format("has an nvidia-smi in {} that is empty, not executable or a link to nothing", folder);
  return host.fact("module") == "host" ? "has a loaded driver but no nvidia-smi, which the validator runs"
                                       : "has no nvidia-smi, and so no driver that the operator could use";
}

void offerDrivers(const Context& context, const NodeSet& nodes, Finding& finding) {
  const Host& host = nodes.first().host();
  if (const auto folder = hostFolderWith(host, "program"); !folder.empty()) {
    if (folder.ends_with("/bin"))
      finding.candidates = {{.edits = {setValue("hostPaths.driverInstallDir", folder.substr(0, folder.size() - 4))}}};
    finding.advice = fmt::format("link /usr/bin/nvidia-smi to {}/nvidia-smi on those hosts", folder);
  } else if (host.fact("module") == "host") {
    finding.advice = "install the package that has nvidia-smi on those hosts";
  } else {
    Candidate operators;
    if (!context.policy().on("driver")) operators.edits = {setValue("driver.enabled", true)};
    const NodeSet keptAway = nodes.where([](const NodeProfile& node) { return !node.wants(kDriver); });
    if (!keptAway.empty()) operators.labels = DeployLabels{keptAway, {"driver"}, true};
    if (!nodes.any([](const NodeProfile& node) { return node.closedSystem; })) finding.candidates = {operators};
    finding.advice = "install the NVIDIA driver, with nvidia-smi, on those hosts";
  }
}

void findDriverlessHosts(const Context& context, Findings& findings) {
  const bool on = context.policy().on("driver");
  const NodeSet nodes = context.probed(hostDriverNodes(context), "hostDriver").where([&](const NodeProfile& node) {
    // A folder that the probe does not know may hold the driver that is loaded.
    const bool unseen = mayGetDriverLater(context, node) && has(node.host().modules, "nvidia");
    return smiFolderFor(context, node.host()).empty() && !unseen &&
           (!on || (!node.wants(kDriver) && node.deployLabel(kDriver) != "pre-installed"));
  });
  for (const auto& [state, some] : nodes.by([](const NodeProfile& node) { return whatHostHas(node.host()); })) {
    Finding& finding = findings.emplace_back(Finding{
        .severity = errorIf(!on),
        .path = "spec.driver.enabled",
        .subject = on ? "kept away" : "off",
        .message = fmt::format("{}, and the host of {} {}; the operator's other pods there would wait in Init forever",
                               on ? "a label keeps the driver pod away" : "the operator's driver is off",
                               some.describe(), state),
        .nodes = some.affected(),
        .refutable = true,
        .awaitsHost = true,
    });
    offerDrivers(context, some, finding);
    if (!on && some.all([&](const NodeProfile& node) { return mayGetDriverLater(context, node); }))
      finding.demote("another installer may bring the driver later");
  }
}

// Either may be in order: nvidia-smi can load the module, and the loader may know other folders.
void findHalfInstalledDrivers(const Context& context, Findings& findings) {
  const auto lackOn = [&](const NodeProfile& node) -> std::string {
    const Host& host = node.host();
    if (!host.hasOwnDriver() || (context.policy().on("driver") && node.wants(kDriver))) return {};
    if (host.fact("module") == "none") {
      return host.signing.empty() ? "its kernel module is not loaded"
                                  : "its kernel module is not loaded, and the kernel takes only signed ones";
    }
    return host.fact("hostLibraries") == "no" ? "the probe finds no libnvidia-ml.so.1" : "";
  };
  for (const auto& [lack, nodes] : context.reachable(hostDriverNodes(context)).by(lackOn)) {
    findings.push_back({
        .path = "spec.driver.enabled",
        .subject = lack,
        .message = fmt::format("the host of {} has nvidia-smi, but {}; unless nvidia-smi works there, the operator's "
                               "pods would wait in Init",
                               nodes.describe(), lack),
        .advice = "run nvidia-smi on those hosts, and if it fails, install the driver again for the running kernel",
        .nodes = nodes.affected(),
        .refutable = true,
    });
  }
}

// It may be the first step of a move to the host's driver, or the container may be someone else's.
void findOnlyDriverLeaving(const Context& context, Findings& findings) {
  const View running = context.runningObject();
  if (context.policy().on("driver") || (running.present() && !Policy(running, context.release()).on("driver"))) return;
  const NodeSet nodes = hostDriverNodes(context).where([&](const NodeProfile& node) {
    return node.host().knows("hostDriver") && smiFolderFor(context, node.host()).starts_with(host_format::kDriverRoot);
  });
  if (nodes.empty()) return;
  findings.push_back({
      .path = "spec.driver.enabled",
      .subject = "leaving",
      .message = fmt::format("the only driver on {} is a container's, in {}; if that is the operator's, turning it off "
                             "leaves those nodes without one",
                             nodes.describe(), host_format::kDriverRoot),
      .candidates = {{.edits = {setValue("driver.enabled", true)}}},
      .advice = "install the NVIDIA driver on those hosts once the driver pod has gone",
      .nodes = nodes.affected(),
  });
}

}  // namespace

Rule hostDriverMissing() {
  return {
      .id = "host-driver-missing",
      .summary = "The operator's driver is off, and the host has none",
      .severity =
          "error; a warning where another installer may bring one, a label keeps the driver pod away, or the host has "
          "only part of a driver",
      .details =
          "Needs host facts. The validator waits for an nvidia-smi in the few folders that its release knows, "
          "or under hostPaths.driverInstallDir.",
      .symptoms = {"nvidia-operator-validator Init:0/4", "failed to validate the driver, retrying after 5 seconds"},
      .fix = "Set driver.enabled=true, or install the driver on the host.",
      .checks = {{{Subject::ClusterPolicy}, findDriverlessHosts, {Kind::Node}, {}, {Kind::NvidiaDriver}},
                 {{Subject::ClusterPolicy}, findHalfInstalledDrivers, {Kind::Node}, {}, {Kind::NvidiaDriver}},
                 {{Subject::ClusterPolicy}, findOnlyDriverLeaving, {Kind::Node}, {}, {Kind::NvidiaDriver}}},
      .onHostFacts = true,
  };
}

}  // namespace preflight::rules
