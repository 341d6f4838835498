#include "rules/predict/issue_table.hpp"

#include "rules/install/install.hpp"
#include "rules/predict/candidates.hpp"
#include "rules/predict/components.hpp"
#include "rules/predict/node_facts.hpp"
#include "rules/predict/toolkit_paths.hpp"

namespace preflight::rules {
namespace {

// "driver.manager.FORCE_REINSTALL" is a section and one of its variables.
std::pair<std::string_view, std::string_view> splitVariable(std::string_view qualified) {
  const auto dot = qualified.rfind('.');
  return {qualified.substr(0, dot), qualified.substr(dot + 1)};
}

bool isDriverField(std::string_view path) {
  return path != "driver.enabled" &&
         (isWithinPath(path, "driver") || isWithinPath(path, "gds") || isWithinPath(path, "gdrcopy"));
}

// Rows speak as a ClusterPolicy does. An NVIDIADriver answers for the driver's fields, and its policy for the rest.
class RowSubject {
 public:
  explicit RowSubject(const Context& context)
      : context_(context),
        values_(context.subject() == Subject::HelmValues ? nested("spec", context.install().values) : Json()),
        own_(values_.is_null() ? context.object() : View(values_), context.release()),
        resource_(context.subject() == Subject::NvidiaDriver),
        delegatesDriver_(context.subject() == Subject::ClusterPolicy && own_.usesDriverResource()) {}

  View at(std::string_view path) const {
    return resource_ && path == "driver" ? own_.object()["spec"] : holder(path).at(local(path));
  }
  bool on(std::string_view section) const {
    return (resource_ && section == "driver") || holder(section).on(local(section));
  }
  Version version(std::string_view section) const {
    return resource_ && section == "driver" ? Version::parse(at("driver.version").text())
                                            : holder(section).versionOf(local(section));
  }
  std::string variable(std::string_view qualified) const {
    const auto [section, name] = splitVariable(qualified);
    return at(section)["env"].named(name)["value"].text();
  }
  // Most rows end at their range of releases, so versions are compared as they are, and never made into text.
  bool meets(const Condition& condition) const {
    if (!condition.versions) return matchesAnyGlob(factFor(condition), condition.globs) != condition.negated;
    if (condition.fact == "release")
      return context_.release().known && condition.versions->contains(context_.release().version);
    const Version own = version(condition.key);
    return own.known() && condition.versions->contains(own);
  }
  std::string factFor(const Condition& condition) const {
    const std::string_view fact = condition.fact;
    const std::string_view key = condition.key;
    if (fact == "enabled") return fmt::to_string(on(key));
    if (fact == "env") return variable(key);
    if (fact == "envIsTrue") return fmt::to_string(isTrue(variable(key)));
    if (fact == "isSet") return fmt::to_string(at(key).isString() ? !at(key).str().empty() : !at(key).empty());
    if (fact == "shareAnItem")
      return fmt::to_string(shareAnItem(key.substr(0, key.find(' ')), key.substr(key.find(' ') + 1)));
    return at(key).text();
  }
  std::string pathOf(const Issue& issue) const {
    return resource_ ? replaceAll(issue.path, "spec.driver", "spec") : issue.path;
  }

  bool isJudgedBy(const Issue& issue) const {
    if (context_.subject() == Subject::HelmValues) return issue.judgesValues() && !context_.judgesPluginChart();
    const auto ofDriver = [&] {
      return issue.path.starts_with("spec.") && isDriverField(std::string_view(issue.path).substr(5));
    };
    if (delegatesDriver_ && ofDriver()) return false;
    if (!issue.kinds.empty()) return has(issue.kinds, context_.object()["kind"].str());
    return context_.subject() == Subject::ClusterPolicy || (resource_ && ofDriver());
  }

 private:
  bool shareAnItem(std::string_view list, std::string_view other) const {
    const auto own = at(list).items();
    return !own.empty() && on(other.substr(0, other.find('.'))) &&
           std::ranges::any_of(at(other).items(), [&](View item) { return has(own, item); });
  }
  const Policy& holder(std::string_view path) const {
    return resource_ && !isDriverField(path) ? context_.policy() : own_;
  }
  std::string_view local(std::string_view path) const {
    return resource_ && isDriverField(path) && path.starts_with("driver.") ? path.substr(7) : path;
  }

  const Context& context_;
  // Helm values, in the shape of a policy.
  Json values_;
  Policy own_;
  bool resource_;
  // A policy that leaves the driver to NVIDIADrivers does not use its own settings for it.
  bool delegatesDriver_;
};

bool policyMeets(const RowSubject& subject, const PolicyConditions& when) {
  const auto meets = [&](const Condition& condition) { return subject.meets(condition); };
  return std::ranges::all_of(when, [&](const Conditions& group) { return std::ranges::any_of(group, meets); });
}

FactLookup factsOfNode(const Context& context, const NodeProfile& node) {
  return [&](const Condition& condition) { return factOfNode(context.catalog(), node, condition.fact, condition.key); };
}

Selector labelSelector(const std::string& key, const Strings& globs) {
  return Selector::ofLabel(key, [&](std::string_view value) { return matchesAnyGlob(value, globs); });
}

NodeSet taintedBeyond(const NodeSet& nodes, const Strings& keys) {
  Json tolerations;
  for (const auto& key : keys) tolerations.push_back({{"key", key}, {"operator", "Exists"}});
  return nodes.selectedBy(Selector::barring(tolerations));
}

// "custom-socket": the policy sets a socket, or certainly needs one. "otherwise-custom": any lesser departure.
NodeSet withCustomPaths(const Context& context, const NodeSet& nodes, std::string_view paths) {
  const Catalog& catalog = context.catalog();
  const std::string socket = socketOf(context);
  const NodeSet wrong = nodes.where([&](const NodeProfile& node) { return socketIsWrong(catalog, node, socket); });
  const bool custom = socket != catalog.layout("stock").socket;
  if (custom || (!wrong.empty() && socketFaultIsCertain(catalog, nodes, wrong, socket))) {
    return paths == "custom-socket" ? nodes : NodeSet();
  }
  if (paths == "custom-socket") return {};
  return isOneOf(configOf(context), {"", "/etc/containerd/config.toml"}) ? wrong : nodes;
}

NodeSet nodesJudged(const Context& context, const NodeCondition& where) {
  if (context.subject() == Subject::NvidiaDriver) return driverTargets(context);
  if (!where.of.empty()) return context.targets(where.of);
  // The chart's own pods may run anywhere.
  return context.subject() == Subject::HelmValues ? context.allNodes() : context.gpuNodes();
}

Strings missingOn(const NodeProfile& node, const Strings& paths) {
  Strings missing;
  std::ranges::copy_if(paths, std::back_inserter(missing),
                       [&](const std::string& path) { return node.host().fact(path) == "missing"; });
  return missing;
}

NodeSet withHostAs(const Context& context, NodeSet nodes, const NodeCondition& where) {
  for (const auto& condition : where.host) {
    nodes = context.probed(nodes, condition.key).where([&](const NodeProfile& node) {
      return holds(condition, factsOfNode(context, node)) == true;
    });
  }
  if (where.missing.empty()) return nodes;
  return context.probed(nodes, where.missing.front()).where([&](const NodeProfile& node) {
    return !missingOn(node, where.missing).empty();
  });
}

// A row about settings alone is settled once every GPU node says so.
bool settledByFacts(const Context& context, const Issue& issue) {
  return !issue.nodes && !issue.unlessHost.empty() && !context.gpuNodes().empty() &&
         context.gpuNodes().all(
             [&](const NodeProfile& node) { return anyHolds(issue.unlessHost, factsOfNode(context, node)); });
}

NodeSet nodesMeeting(const Context& context, const NodeCondition& where, const Conditions& unlessHost) {
  const NodeSet targets = nodesJudged(context, where);
  NodeSet nodes = targets.where([&](const NodeProfile& node) {
    const FactLookup facts = factsOfNode(context, node);
    return allHold(where.facts, facts) && !anyHolds(unlessHost, facts);
  });
  if (where.mixedSystems &&
      nodes.by([&](const NodeProfile& node) { return taggedOs(node.os, context.release()).tag(); }).size() < 2)
    return {};
  if (nodes.empty()) return nodes;
  for (const auto& [key, globs] : where.labels) nodes = nodes.selectedBy(labelSelector(key, globs));
  for (const auto& [key, globs] : where.labelsNot) nodes = nodes.selectedBy(labelSelector(key, globs).negated());
  if (where.taintsBeyond) nodes = taintedBeyond(nodes, *where.taintsBeyond);
  nodes = withHostAs(context, std::move(nodes), where);
  if (!where.paths.empty()) nodes = withCustomPaths(context, nodes, where.paths);
  return where.every && nodes.count() < targets.count() ? NodeSet() : nodes;
}

void addLeaves(View values, const std::string& key, Edits& edits) {
  for (const auto& [name, value] : values.entries()) {
    const auto path = key.empty() ? name : fmt::format("{}.{}", key, name);
    value.isObject() ? addLeaves(value, path, edits) : edits.push_back(setValue(path, copyOf(value)));
  }
}

Candidates candidatesOf(const Context& context, const Issue& issue, const NodeSet& nodes) {
  Candidates candidates;
  for (const auto& remedy : issue.remedies) {
    Strings sections = remedy.without;
    std::erase_if(sections, [&](const std::string& section) { return !context.policy().on(section); });
    Candidate candidate = turnOff(context, sections, remedy.step);
    addLeaves(remedy.values, "", candidate.edits);
    for (const auto& [variable, value] : remedy.setEnv) {
      const auto [section, name] = splitVariable(variable);
      candidate.edits.push_back(value.empty() ? removeVariable(section, name) : setVariable(section, name, value));
    }
    candidate.chartVersion = remedy.chartVersion;
    candidate.effect = remedy.effect;
    candidate.note = remedy.note;
    candidate.wording = remedy.wording;
    candidates.push_back(std::move(candidate));
    const bool byLabel = !sections.empty() && std::ranges::none_of(sections, [](const auto& section) {
      return deployLabelOf(section).empty();
    });
    if (byLabel && !nodes.empty() && nodes.count() < context.gpuNodes().count())
      candidates.push_back(optOut(nodes, sections, remedy.step));
  }
  return candidates;
}

}  // namespace

void matchIssues(const Context& context, const std::vector<Issue>& table, bool aboutNodes, Findings& findings) {
  const RowSubject subject(context);
  for (const auto& issue : table) {
    if (issue.nodes.has_value() != aboutNodes || !subject.isJudgedBy(issue) || !policyMeets(subject, issue.when) ||
        settledByFacts(context, issue))
      continue;
    const NodeSet nodes = issue.nodes ? nodesMeeting(context, *issue.nodes, issue.unlessHost) : NodeSet();
    if (aboutNodes && nodes.empty()) continue;

    Finding& finding = findings.emplace_back(Finding{.severity = errorIf(issue.error),
                                                     .path = subject.pathOf(issue),
                                                     .subject = issue.id,
                                                     .candidates = candidatesOf(context, issue, nodes),
                                                     .advice = issue.advice,
                                                     .nodes = nodes.affected(),
                                                     .refutable = issue.stops});
    finding.message = replaceAll(issue.message, "{toolkit}",
                                 contains(issue.message, "{toolkit}") ? subject.version("toolkit").str() : "");
    finding.message = replaceAll(finding.message, "{driver}", clip(subject.at("driver.version").text()));
    if (aboutNodes && !issue.nodes->missing.empty())
      finding.message =
          replaceAll(finding.message, "{missing}", join(missingOn(nodes.first(), issue.nodes->missing), " and "));
    finding.message = replaceAll(finding.message, "{nodes}", aboutNodes ? nodes.describe() : "the GPU nodes");
  }
}

}  // namespace preflight::rules
