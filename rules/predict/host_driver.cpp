#include "rules/predict/host_driver.hpp"

#include "rules/predict/toolkit_paths.hpp"

namespace preflight::rules {

NodeSet hostDriverNodes(const Context& context) {
  NodeSet nodes = context.targets(kValidator);
  if (context.policy().on("driver"))
    return nodes.where([](const NodeProfile& node) { return !node.wants(kDriver) || node.host().hasOwnDriver(); });
  // Some releases run NVIDIADrivers whatever the policy says.
  for (const auto& [key, driver] : context.objects(Kind::NvidiaDriver))
    nodes = nodes.outside(selectedByDriver(nodes, driver.view()).bits());
  return nodes;
}

NodeSet installingNodes(const DriverRequest& request) {
  return request.targets.where([](const NodeProfile& node) { return !node.closedSystem && !node.showsHostStack(); });
}

NodeSet withoutOwnDriver(const NodeSet& targets) {
  return targets.where(
      [](const NodeProfile& node) { return node.closedSystem || node.host().fact("hostDriver") != "working"; });
}

std::string driverInstallDir(const Context& context) {
  const auto folder = normalPath(context.policy().at("hostPaths.driverInstallDir").str());
  return folder.empty() || !context.release().has(Trait::ReadsDriverInstallDir) ? std::string(host_format::kDriverRoot)
                                                                                : folder;
}

bool mayGetDriverLater(const Context& context, const NodeProfile& node) {
  const Policy& policy = context.policy();
  return driverInstallDir(context) != host_format::kDriverRoot || node.cloud == "gke" || node.os.id == "cos" ||
         !isOneOf(policy.at("hostPaths.rootFS").str(), {"", "/"}) ||
         (!policy.on("driver") && policy.usesDriverResource());
}

std::string smiFolderFor(const Context& context, const Host& host) {
  for (const auto& row : context.catalog().hosts.smiFolders) {
    if (row.release.contains(context.release().version) && host.hasSmiIn(row.folder)) return row.folder;
  }
  const auto root = driverInstallDir(context);
  for (const auto* inside : {"", "/usr/bin", "/usr/sbin", "/bin", "/sbin"}) {
    if (auto folder = normalPath(root + inside); host.hasSmiIn(folder)) return folder;
  }
  return {};
}

void offerProbe(const Context& context, const NodeSet& nodes, Finding& finding) {
  const auto unseen = [](const NodeProfile& node) { return !node.host().probed && !node.closedSystem; };
  if (!finding.isError() || !nodes.any(unseen)) return;
  finding.message += ". To show that the host has a working driver, ";
  finding.message += context.takesHostFacts() ? "see that the probe runs there, since it has sent no fresh facts"
                                              : "use --probe, or probe.enabled=true in gpu-preflight's chart";
}

}  // namespace preflight::rules
