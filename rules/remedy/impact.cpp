#include "rules/remedy/impact.hpp"

#include "rules/predict/driver.hpp"
#include "rules/remedy/parts.hpp"

namespace preflight::rules {
namespace {

using Harm = Impact::Harm;

// Whether the operator's own could work there at all.
bool canRun(const Catalog& catalog, std::string_view label, const NodeProfile& node, const Installed& running) {
  if (label != kDriver && label != kToolkit) return true;
  const bool stock = isOneOf(running.at("driver.repository").str(), {"", "nvcr.io/nvidia"});
  return !node.closedSystem && (label != kDriver || !stock || neverPublished(catalog, node.os) == nullptr);
}

class Assessment {
 public:
  Assessment(const Finding& finding, const WhatIf& before, const WhatIf& after)
      : finding_(finding), before_(before.environment()), after_(after.environment()) {}

  void compare(View old, View changed, Subject subject) {
    if (!old.present() || old == changed) return;
    const Context context(before_, old, subject);
    const View stored = context.runningObject();
    const Versions versions{{old, context.release()},
                            {changed, Context(after_, changed, subject).release()},
                            {stored.present() ? stored : old, context.release()},
                            stored.present()};
    const auto& request = DriverRequest::of(context);
    const bool switches = request && subject == Subject::ClusterPolicy && versions.after.policy().usesDriverResource();
    for (const auto& part : kParts) {
      const NodeSet& nodes = part.label == kDriver && request ? request->targets : context.targets(part.label);
      if (!switches || part.label != kDriver) {
        comparePart(part, nodes, versions);
      } else if (part.section == "driver") {
        noteSwitch(part, nodes, versions, context.release());
      }
    }
    if (versions.after.policy().nri() && !versions.before.policy().nri())
      note("deletes the nvidia RuntimeClasses, so workloads must not name them");
  }

  void noteLabels(const DeployLabels& labels, View policy) {
    const Context context(before_, policy, Subject::ClusterPolicy);
    const Installed running(context.runningObject().present() ? context.runningObject() : policy, context.release());
    for (const auto& part : kParts) {
      const bool mayRun = !running.exists() || running.policy().on(part.section);
      if (!labels.deploy && mayRun && has(labels.components, part.label))
        harm(Harm::TurnsOff, part, workingOf(part, labels.nodes, running));
    }
  }

  Impact result() { return std::move(impact_); }

 private:
  // As the object stands, as the candidate leaves it, and as it runs: the first stands in if that is not known.
  struct Versions {
    Installed before;
    Installed after;
    Installed running;
    bool runningKnown = false;
  };

  NodeSet workingOf(const Part& part, const NodeSet& nodes, const Installed& running) const {
    return nodes.where([&](const NodeProfile& node) {
      return node.works() && node.wants(part.label) && canRun(before_.configuration.catalog, part.label, node, running);
    });
  }

  // An error says that the settings cannot work there, so they cannot be what works.
  NodeSet brokenOf(const NodeSet& nodes) const {
    if (!finding_.isError()) return {};
    return finding_.nodes.count == 0 ? nodes : nodes.among(finding_.nodes.bits);
  }

  // Of a field that the candidate changes.
  static bool replaces(std::string_view field, const NodeProfile& node, bool broken, const Versions& versions) {
    const auto before = versions.before.setting(field);
    const auto after = versions.after.setting(field);
    if (field == "driver.version" && !node.driverVersion.empty() && isWithinPath(node.driverVersion, after))
      return false;
    const auto running = field == "driver.version" && !versions.runningKnown && !node.driverVersion.empty()
                             ? node.driverVersion
                             : versions.running.setting(field);
    return after != running && (before != running || !broken);
  }

  void comparePart(const Part& part, const NodeSet& nodes, const Versions& versions) {
    const bool was = versions.before.runs(part);
    const bool will = versions.after.runs(part);
    const bool runs = versions.running.runs(part);
    const NodeSet working = workingOf(part, nodes, versions.running);
    if (was && !will) return noteTurningOff(part, nodes, runs ? working : NodeSet(), versions);
    if (!will) return;

    // Turned on, it takes over from whatever the host has.
    auto fields = split(part.identity, ' ');
    std::erase_if(fields, [&](auto field) { return versions.before.setting(field) == versions.after.setting(field); });
    const auto replacedOn = [&](const NodeProfile& node, bool broken) {
      return (!was && !runs) ||
             std::ranges::any_of(fields, [&](auto field) { return replaces(field, node, broken, versions); });
    };
    const NodeSet changed = working.where([&](const NodeProfile& node) { return replacedOn(node, false); });
    const NodeSet mended = brokenOf(changed).where([&](const NodeProfile& node) { return !replacedOn(node, true); });
    harm(Harm::Replaces, part, changed.outside(mended.bits()));
    const auto differs = [&](const Installed& other) {
      return std::ranges::any_of(split(part.restartsOn, ' '),
                                 [&](auto path) { return other.at(path) != versions.after.at(path); });
    };
    if (!differs(versions.before) || !differs(versions.running)) return;
    impact_.disturbs = impact_.disturbs || !working.empty();
    const bool leavesRuntime =
        part.label == kToolkit && versions.before.policy().nri() && versions.after.policy().nri();
    if (!part.restart.empty() && !leavesRuntime) note(std::string(part.restart));
  }

  void noteTurningOff(const Part& part, const NodeSet& nodes, const NodeSet& working, const Versions& versions) {
    if (finding_.nodes.count == 0 && finding_.isError() && !versions.runningKnown) return;
    harm(Harm::TurnsOff, part, working);
    if (finding_.nodes.count == 0 || part.section == "gds" || part.section == "gdrcopy") return;
    harm(Harm::Strands, part, nodes.outside(finding_.nodes.bits).where([&](const NodeProfile& node) {
      return !node.showsHostStack() && canRun(before_.configuration.catalog, part.label, node, versions.before);
    }));
  }

  void noteSwitch(const Part& part, const NodeSet& nodes, const Versions& versions, const Release& release) {
    note(release.known && release.has(Trait::MigratesDrivers)
             ? "restarts the driver node by node, which evicts GPU pods and may drain each node; if you are upgrading "
               "too, finish that first"
             : "deletes every driver DaemonSet at once, so any GPU that works stops until its driver has restarted");
    if (versions.running.runs(part)) harm(Harm::Replaces, part, workingOf(part, nodes, versions.running));
  }

  void harm(Harm kind, const Part& part, const NodeSet& nodes) {
    if (nodes.empty()) return;
    impact_.harm = std::max(impact_.harm, kind);
    note(kind == Harm::Strands
             ? fmt::format("also takes the {} from {}, whose hosts would need their own", part.name, nodes.describe())
             : fmt::format("replaces the {} on {}, where it works now", part.name, nodes.describe()));
  }

  void note(std::string effect) { addOnce(impact_.effects, std::move(effect)); }

  const Finding& finding_;
  const Environment& before_;
  const Environment& after_;
  Impact impact_;
};

}  // namespace

Impact impactOf(const Candidate& candidate, const Finding& finding, const WhatIf& before, const WhatIf& after) {
  Assessment assessment(finding, before, after);
  const View policy = before.environment().cluster.activePolicy();
  if (candidate.labels) assessment.noteLabels(*candidate.labels, policy);
  if (before.unrendered() && !after.unrendered())
    assessment.compare(policy, after.environment().cluster.activePolicy(), Subject::ClusterPolicy);
  for (std::size_t index = 0; index < before.size(); ++index) {
    const auto [object, subject] = before[index];
    if (subject == Subject::ClusterPolicy || subject == Subject::NvidiaDriver)
      assessment.compare(object, after[index].object, subject);
  }
  return assessment.result();
}

}  // namespace preflight::rules
