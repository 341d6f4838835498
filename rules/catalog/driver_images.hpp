#pragma once

#include "rules/base/operating_system.hpp"
#include "rules/catalog/catalog.hpp"

namespace preflight::rules {

inline constexpr std::string_view kStockDriverRepository = "nvcr.io/nvidia/driver";

// The parts of a driver image's tag.
struct DriverTag {
  std::string version;
  // Only for a precompiled image.
  std::string kernel;
  // As the tag spells it, which may be the major version alone.
  OperatingSystem os;

  static DriverTag parse(std::string_view tag);
  std::string str() const;
};

struct Availability {
  enum class State { Published, Unverified, Missing };
  State state = State::Published;
  // Completes "... because".
  std::string reason;
};

// What the catalog says about a tag of the stock repository.
Availability availabilityOf(const Catalog& catalog, const DriverTag& tag, Time today);
bool isPublished(const Catalog& catalog, const DriverTag& tag);
const NeverPublished* neverPublished(const Catalog& catalog, const OperatingSystem& os);

// "6.8.0-1033-gke" has the flavour "gke" and the version 6.8.0.1033.
std::string_view kernelFlavour(std::string_view kernel);
Version kernelVersion(std::string_view kernel);

// A file for --catalog whose image list comes from a whole listing of the driver repository.
Json catalogFromListing(const Catalog& base, const Strings& tags, std::string_view source, Time today);

}  // namespace preflight::rules
