#pragma once

#include "rules/engine/context.hpp"

// What a node should offer, and what it does, as far as the Node itself shows.
namespace preflight::rules {

// The kubelet keeps the capacity of a plugin that has gone for five minutes. That is also long enough for a plugin's
// image to be pulled, and for the plugin to register.
inline constexpr std::chrono::minutes kPluginStart{6};

struct Offers {
  // Why the node offers less than it should.
  enum class Shortfall { None, InvalidLayout, Unhealthy, Nothing, FewerThanCounted, FewerThanBuilt, FewerThanOnBus };

  // GPUs, or MIG devices where GPUs are cut up, however many shares each has. Unknown if nothing tells.
  std::optional<std::int64_t> expected;
  std::int64_t present = 0;
  Shortfall shortfall = Shortfall::None;

  static Offers of(const Context& context, const NodeProfile& node);
  // At least one where there is a shortfall.
  std::int64_t missing() const {
    return shortfall == Shortfall::None ? 0 : std::max<std::int64_t>(expected.value_or(0) - present, 1);
  }
};

// The value of the label that names the node's pool, or nothing.
std::string_view poolOf(const Catalog& catalog, const Node& node);

}  // namespace preflight::rules
