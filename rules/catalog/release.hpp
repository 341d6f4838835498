#pragma once

#include <array>

#include "rules/base/version.hpp"

namespace preflight::rules {

// What some versions of the operator, or of one of its components, do. traits.json says which versions, and why.
enum class Trait {
  DatedRelease,
  FixedNamespace,
  GdsChecksModules,
  KernelModuleType,
  IgnoresToolkitPaths,
  NativeCdi,
  RuntimeVariables,
  ValidatorBuiltIn,
  NriPlugin,
  SkipsUnusedDrivers,
  MigratesDrivers,
  NeedsOsLabels,
  StopsOnPartialImage,
  OwnsNodesByLabel,
  DropsOldRestartMode,
  OverwritesTemplate,
  ReadsConfigSource,
  CanLeaveRuntime,
  NeedsOpenModules,
  NvidiaNumbering,
  ServesDra,
  PodsAskForGpus,
  ReadsDriverInstallDir,
  RemovesNouveauFirst,
  GdsAcceptsAuto,
  ImageForEachSystem,
  UserVariablesWin,
  FollowsNodeLabels,
  PrefersOpenModules,
};

inline constexpr auto kTraitNames =
    std::to_array<std::string_view>({"dated-release",          "fixed-namespace",          "gds-checks-modules",
                                     "kernel-module-type",     "ignores-toolkit-paths",    "native-cdi",
                                     "runtime-variables",      "validator-built-in",       "nri-plugin",
                                     "skips-unused-drivers",   "migrates-drivers",         "needs-os-labels",
                                     "stops-on-partial-image", "owns-nodes-by-label",      "drops-old-restart-mode",
                                     "overwrites-template",    "reads-config-source",      "can-leave-runtime",
                                     "needs-open-modules",     "nvidia-numbering",         "serves-dra",
                                     "pods-ask-for-gpus",      "reads-driver-install-dir", "removes-nouveau-first",
                                     "gds-accepts-auto",       "image-for-each-system",    "user-variables-win",
                                     "follows-node-labels",    "prefers-open-modules"});

struct Catalog;

// The operator release that an object is judged for. When it is not known, `version` is only an assumption.
struct Release {
  const Catalog* catalog = nullptr;
  Version version;
  bool known = false;
  // What the user or the object says, which may be newer than the catalog.
  Version stated;

  bool has(Trait trait) const;
  bool isIn(const VersionRange& range) const { return known && range.contains(version); }
};

}  // namespace preflight::rules
