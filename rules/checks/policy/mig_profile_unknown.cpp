#include "rules/engine/context.hpp"
#include "rules/predict/config_maps.hpp"

namespace preflight::rules {
namespace {

// Entries with a device filter are alternatives for different boards, so each is judged alone.
bool isUneven(View profile) {
  std::set<std::string> sizes;
  for (const View entry : profile.items()) {
    const auto& slices = entry["mig-devices"].entries();
    if (slices.size() > 1) return true;
    if (!entry["device-filter"].present()) sizes.insert(slices.empty() ? "whole" : slices.begin()->first);
  }
  return sizes.size() > 1;
}

Json migProfiles(const Context& context) {
  const View text = configMapData(context, context.policy().at("migManager.config.name").str())["config.yaml"];
  if (!text.present() || !context.configuration().parseYaml) return nullptr;
  try {
    const Json config = context.configuration().parseYaml(text.str());
    const View profiles = View(config)["mig-configs"];
    return profiles.isObject() ? copyOf(profiles) : Json::object();
  } catch (const std::runtime_error&) {
    // mig-config-invalid reports it.
    return nullptr;
  }
}

void findUnknownMigProfiles(const Context& context, Findings& findings) {
  const Policy& policy = context.policy();
  if (!policy.on("migManager")) return;
  const auto wanted = context.targets("mig-manager").by([](const NodeProfile& node) { return node.migConfig; });
  if (wanted.empty()) return;
  const Json profiles = migProfiles(context);
  const bool stock = isOneOf(policy.at("migManager.config.name").str(), {"", "default-mig-parted-config"});
  for (const auto& [name, nodes] : wanted) {
    const View profile = View(profiles)[name];
    if (profiles.is_object() && !profile.present()) {
      findings.push_back({
          .path = "spec.migManager.config.name",
          .subject = name,
          .message = fmt::format(
              "the label nvidia.com/mig.config={} on {} names no profile of ConfigMap {}; the node would end "
              "in mig.config.state=failed",
              clip(name), nodes.describe(), clip(policy.at("migManager.config.name").str())),
          .advice =
              "add the profile under mig-configs, or correct the label; a custom ConfigMap replaces the stock profiles",
          .nodes = nodes.affected(),
      });
    } else if (isOneOf(policy.at("mig.strategy").str(), {"", "single"}) &&
               (isUneven(profile) || (stock && name == "all-balanced"))) {
      findings.push_back({
          .path = "spec.mig.strategy",
          .subject = name,
          .message = fmt::format(
              "MIG profile {} on {} makes slices of different sizes, which the single strategy cannot serve; "
              "the node would advertise no GPUs",
              clip(name), nodes.describe()),
          .candidates = {{.edits = {setValue("mig.strategy", "mixed")},
                          .note = "pods then ask for slices by name, such as nvidia.com/mig-1g.5gb"}},
          .advice = "choose a profile with slices of one size",
          .nodes = nodes.affected(),
      });
    }
  }
}

}  // namespace

Rule migProfileUnknown() {
  return {
      .id = "mig-profile-unknown",
      .summary = "A node asks for a MIG profile that is absent or that the strategy cannot serve",
      .severity = "warning",
      .details =
          "Profiles come from the policy's ConfigMap, which only check and audit read. Of the stock profiles, only "
          "all-balanced under the single strategy is judged.",
      .symptoms = {"nvidia.com/mig.config.state=failed", "nvidia.com/gpu.product ends in MIG-INVALID"},
      .fix = "Add the profile or correct the label; use mig.strategy=mixed for slices of several sizes.",
      .checks = {{{Subject::ClusterPolicy}, findUnknownMigProfiles, {Kind::Node}, {Kind::ConfigMap}}},
  };
}

}  // namespace preflight::rules
