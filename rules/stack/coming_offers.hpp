#pragma once

#include "rules/engine/context.hpp"

namespace preflight::rules {

// How the checked input may change what the nodes offer.
struct ComingOffers {
  // The most shares of one GPU that a config asks for. 0 if none shares.
  std::int64_t shares = 0;
  bool renames = false;
  bool mig = false;
  // A config refuses a container that asks for several shares.
  bool oneShareEach = false;
  // A config is named, and its content is not known.
  bool unknown = false;

  static ComingOffers of(const Context& context);
};

// Whether the config that the operator's plugin loads on this node is known, and has failRequestsGreaterThanOne.
bool refusesSeveralShares(const Context& context, const NodeProfile& node);

// The most of a resource that a node offers, or may come to offer. Nothing if that cannot be told.
std::optional<std::int64_t> mostOnOffer(const NodeProfile& node, const std::string& resource,
                                        const ComingOffers& coming);

}  // namespace preflight::rules
