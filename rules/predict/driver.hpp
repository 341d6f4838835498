#pragma once

#include "rules/catalog/driver_images.hpp"
#include "rules/engine/context.hpp"

namespace preflight::rules {

// The driver that a ClusterPolicy, an NVIDIADriver or a driver Pod asks for.
struct DriverRequest {
  // "nvcr.io/nvidia/driver"; empty when the operator takes the image from its own environment.
  std::string repository;
  std::string version;
  bool precompiled = false;
  View settings;
  // How advice names those: "driver." in Helm values, "spec." in an NVIDIADriver of the user's own.
  std::string_view prefix;
  // Where they stand: "spec.driver" or "spec".
  std::string_view section;
  std::string versionPath;
  NodeSet targets;
  // A Pod's image is already whole.
  std::string podImage;

  // Nothing if the object runs no driver.
  static const std::optional<DriverRequest>& of(const Context& context);

  bool stock() const { return repository == kStockDriverRepository; }
  bool byDigest() const { return contains(version, "sha256:"); }
  // "open" or "proprietary" where the user chose; else empty.
  std::string_view moduleType() const;
  // The targets by the whole reference that each would pull, less those for which it cannot be told.
  std::map<std::string, NodeSet> byReference(const Release& release) const;
};

// Those of its request, if it has one.
NodeSet driverTargets(const Context& context);
// The OS as this release spells it in a tag.
OperatingSystem taggedOs(const OperatingSystem& os, const Release& release);
// Whether the GPU nodes would need more than one driver image.
bool mixesSystems(const Context& context);
// The reference that the operator builds from a section's repository, image and version, before any suffix.
std::string baseReference(View section, std::string_view defaultImage = "");
// The existing nodes that an NVIDIADriver selects, GPU or not.
NodeSet selectedByDriver(const NodeSet& nodes, View driver);
// Why a version can never form a real tag, or nothing.
std::string versionFault(const DriverRequest& request);

}  // namespace preflight::rules
