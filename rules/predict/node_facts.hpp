#pragma once

#include "rules/cluster/node_profile.hpp"

namespace preflight::rules {

// A node's facts, by the names that the conditions of rows use. Nothing if there is none of this name, or if the
// host's facts do not show it.
std::optional<std::string> factOfNode(const Catalog& catalog, const NodeProfile& node, std::string_view fact,
                                      std::string_view key = "");

}  // namespace preflight::rules
