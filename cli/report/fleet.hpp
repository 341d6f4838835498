#pragma once

#include <array>

#include "cli/report/report.hpp"

// What status prints.
namespace preflight::report {

// Like nodes that are ready, or else one node.
struct FleetRow {
  // "t4 (24)", or the node's name.
  std::string title;
  // With the sums of the nodes' counts.
  rules::NodeStatus total;
};

// With `eachNode`, nothing is grouped.
std::vector<FleetRow> fleetRowsOf(const Report& report, bool eachNode);
// The name of its pool, or else its GPU model.
std::string groupNameOf(const rules::NodeStatus& node);
inline constexpr auto kFleetColumns =
    std::to_array<std::string_view>({"NODES", "GPU", "DRIVER", "OS", "SHARING", "GPUS", "USED", "FREE", "STATE"});
Strings cellsOf(const FleetRow& row);
// "53 of 54 GPU nodes are ready".
std::string readyCountOf(const Report& report);
// What the columns on usage leave out.
Strings usageNotesOf(const Report& report);

std::string fleetAsText(const Report& report, bool eachNode, bool withPods);
std::string fleetAsJson(const Report& report);

}  // namespace preflight::report
