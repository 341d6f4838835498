#include "cli/report/fleet.hpp"

#include <span>

namespace preflight::report {
namespace {

using rules::NodeState;
using rules::NodeStatus;

// More than this many that differ from their pool in the same way are a group of their own, as halfway through an
// upgrade.
constexpr std::size_t kMostOddNodes = 5;

void addCount(std::optional<std::int64_t>& sum, std::optional<std::int64_t> more) {
  sum = sum && more ? std::optional(*sum + *more) : std::nullopt;
}

FleetRow rowOf(const std::vector<const NodeStatus*>& nodes) {
  FleetRow row{
      nodes.size() == 1 ? nodes.front()->name : fmt::format("{} ({})", groupNameOf(*nodes.front()), nodes.size()),
      *nodes.front()};
  for (const auto* node : std::span(nodes).subspan(1)) {
    row.total.present += node->present;
    row.total.units += node->units;
    addCount(row.total.expected, node->expected);
    addCount(row.total.used, node->used);
    addCount(row.total.free, node->free);
  }
  return row;
}

std::string asTable(const std::vector<Strings>& rows) {
  std::vector<std::size_t> widths(rows.front().size());
  for (const auto& row : rows) {
    for (std::size_t column = 0; column < row.size(); ++column)
      widths[column] = std::max(widths[column], inert(row[column]).size());
  }
  std::string text;
  for (const auto& row : rows) {
    for (std::size_t column = 0; column + 1 < row.size(); ++column)
      text += fmt::format("{:{}}  ", inert(row[column]), widths[column]);
    text += inert(row.back()) + "\n";
  }
  return text + "\n";
}

std::string usersAsText(const Report& report) {
  if (report.users.empty()) return report.usersKnown ? "No pod that was read asks for an nvidia.com resource.\n\n" : "";
  std::vector<Strings> rows{{"NAMESPACE", "POD", "REQUEST", "NODE"}};
  for (const auto& [pod, node, requests] : report.users) {
    Strings amounts;
    for (const auto& [resource, amount] : requests) amounts.push_back(fmt::format("{} {}", amount, resource));
    rows.push_back({pod.ns, pod.name, join(amounts), node.empty() ? "(waiting)" : node});
  }
  std::ranges::stable_partition(std::span(rows).subspan(1),
                                [](const Strings& row) { return row.back() != "(waiting)"; });
  return asTable(rows);
}

std::string fleetSummaryOf(const Report& report) {
  const auto broken = std::ranges::find_if(report.nodes, &NodeStatus::broken);
  if (broken == report.nodes.end()) return readyCountOf(report) + ".";
  return fmt::format("{}. For the cause: {}", readyCountOf(report),
                     shellCommand({"gpu-preflight", "explain", "node/" + broken->name}));
}

std::optional<std::int64_t> presentOn(const NodeStatus& node) {
  return node.presentKnown ? std::optional(node.present) : std::nullopt;
}

Json orNull(const std::string& text) {
  return text.empty() ? Json() : Json(text);
}
Json orNull(std::optional<std::int64_t> count) {
  return count ? Json(*count) : Json();
}

}  // namespace

std::string groupNameOf(const NodeStatus& node) {
  if (!node.pool.empty()) return node.pool;
  return node.model.empty() ? "GPU nodes" : node.model;
}

std::vector<FleetRow> fleetRowsOf(const Report& report, bool eachNode) {
  using Nodes = std::vector<const NodeStatus*>;
  std::map<std::string, std::map<Strings, Nodes>> groups;
  Nodes apart;
  for (const auto& node : report.nodes) {
    if (eachNode || node.state != NodeState::Ready) {
      apart.push_back(&node);
    } else {
      groups[groupNameOf(node)][{node.model, node.driver, node.os, node.sharing, std::to_string(node.present)}]
          .push_back(&node);
    }
  }
  std::vector<FleetRow> rows;
  for (const auto& [name, variants] : groups) {
    const auto usual = std::ranges::max_element(variants, {}, [](const auto& entry) { return entry.second.size(); });
    rows.push_back(rowOf(usual->second));
    for (const auto& [traits, nodes] : variants) {
      if (traits == usual->first) continue;
      if (nodes.size() > kMostOddNodes) rows.push_back(rowOf(nodes));
      for (const auto* node : nodes.size() > kMostOddNodes ? Nodes() : nodes) rows.push_back(rowOf({node}));
    }
  }
  for (const auto* node : apart) rows.push_back(rowOf({node}));
  return rows;
}

Strings cellsOf(const FleetRow& row) {
  const NodeStatus& node = row.total;
  const auto known = [](const std::string& text) { return text.empty() ? "unknown" : clip(text, 60); };
  const auto count = [](std::optional<std::int64_t> number) { return number ? std::to_string(*number) : "unknown"; };
  const bool lacks = node.expected && *node.expected > node.present;
  return {row.title,
          known(node.model),
          known(node.driver),
          known(node.os),
          node.sharing.empty() ? "-" : clip(node.sharing, 60),
          lacks && node.presentKnown ? fmt::format("{} of {}", node.present, *node.expected) : count(presentOn(node)),
          count(node.used),
          count(node.free),
          node.describeState()};
}

std::string readyCountOf(const Report& report) {
  if (report.nodes.empty())
    return report.whyNoNodes.empty() ? "No node shows an NVIDIA GPU"
                                     : "The GPU nodes are unknown: " + report.whyNoNodes;
  const auto ready = std::ranges::count(report.nodes, NodeState::Ready, &NodeStatus::state);
  return fmt::format("{} of {} {} ready", ready, counted(report.nodes.size(), "GPU node"),
                     ready == 1 || report.nodes.size() == 1 ? "is" : "are");
}

Strings usageNotesOf(const Report& report) {
  Strings notes;
  if (!report.usersKnown && !report.nodes.empty())
    notes.emplace_back("usage is unknown, because the pods of all namespaces were not read");
  if (report.usersKnown && !report.onlyPodNamespace.empty())
    notes.push_back(fmt::format("the files have pods of namespace {} alone, so any GPUs that others hold count as free",
                                clip(report.onlyPodNamespace)));
  if (std::ranges::any_of(report.nodes, &NodeStatus::byClaims))
    notes.emplace_back(
        "pods that take GPUs by a resource claim are not counted; kubectl get resourceclaims -A lists them");
  return notes;
}

std::string fleetAsText(const Report& report, bool eachNode, bool withPods) {
  std::vector<Strings> rows{Strings(kFleetColumns.begin(), kFleetColumns.end())};
  for (const auto& row : fleetRowsOf(report, eachNode)) rows.push_back(cellsOf(row));
  std::string text = report.nodes.empty() ? "" : asTable(rows);
  if (withPods) text += usersAsText(report);
  for (const auto& note : usageNotesOf(report)) text += fmt::format("note: {}.\n", inert(note));
  return text + inert(fleetSummaryOf(report)) + "\n";
}

std::string fleetAsJson(const Report& report) {
  Json document = {{"time", formatTime(report.time)},
                   {"nodes", report.whyNoNodes.empty() ? Json::array() : Json()},
                   {"pods", report.usersKnown ? Json::array() : Json()}};
  if (!report.whyNoNodes.empty()) document["whyNoNodes"] = report.whyNoNodes;
  for (const auto& node : report.nodes) {
    document["nodes"].push_back({{"name", node.name},
                                 {"pool", orNull(node.pool)},
                                 {"model", orNull(node.model)},
                                 {"driver", orNull(node.driver)},
                                 {"os", orNull(node.os)},
                                 {"sharing", orNull(node.sharing)},
                                 {"expected", orNull(node.expected)},
                                 {"present", orNull(presentOn(node))},
                                 {"used", orNull(node.used)},
                                 {"free", orNull(node.free)},
                                 {"state", toString(node.state)}});
  }
  for (const auto& [pod, node, requests] :
       report.usersKnown ? std::span(report.users) : std::span<const rules::GpuUser>())
    document["pods"].push_back(
        {{"namespace", pod.ns}, {"name", pod.name}, {"node", orNull(node)}, {"requests", requests}});
  return prettyJson(document);
}

}  // namespace preflight::report
