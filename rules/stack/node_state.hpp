#pragma once

#include <array>

#include "rules/stack/offers.hpp"

namespace preflight::rules {

// How a GPU node fares. The Node itself shows all but Starting and Failing, which take its pods.
enum class NodeState { Ready, Starting, MissingGpus, Failing, NotReady, Cordoned, Waived, Unknown };

inline constexpr std::array<std::string_view, 8> kNodeStateNames{"ready",     "starting", "missing-gpus", "failing",
                                                                 "not-ready", "cordoned", "waived",       "unknown"};

inline std::string_view toString(NodeState state) {
  return kNodeStateNames.at(static_cast<std::size_t>(state));
}

// Whether it has a GPU, and is not labelled to offer none.
bool shouldOfferGpus(const NodeProfile& node);
NodeState stateOf(const Context& context, const Node& node, const Offers& offers);
// By its own annotation.
bool waives(const Node& node, std::string_view rule);

}  // namespace preflight::rules
