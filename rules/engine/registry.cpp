#include "rules/engine/registry.hpp"

namespace preflight::rules {

const std::vector<Rule>& allRules() {
  static const std::vector<Rule> rules = [] {
    std::vector<Rule> declared;
    for (const auto declare : {
             driverImageMissing,
             driverImageUnverified,
             driverVersionMalformed,
             driverMixedOs,
             driverPreinstalledLabel,
             driverHostConflict,
             containerdSocket,
             containerdConfig,
             toolkitEnvInvalid,
             runtimeClassConflict,
             runtimeClassMissing,
             runtimeHandlerMissing,
             imageRetired,
             knownIssue,
             driverGpuUnsupported,
             driverKernelIncompatible,
             driverOptionsConflict,
             driverSelectorOverlap,
             driverResourceUnused,
             platformOwnsStack,
             runtimeMixed,
             runtimeClassUnset,
             cdiConflict,
             imageReferenceInvalid,
             imageMissing,
             policyDuplicate,
             configMissing,
             sharingConfigInvalid,
             migProfileUnknown,
             taintNotTolerated,
             namespaceBlocksOperands,
             devicePluginDuplicate,
             toolkitVulnerable,
             fieldIgnored,
             fieldInvalid,
             valuesKeyUnknown,
             valuesNumberUnquoted,
             operandFailing,
             operandStalled,
             gpuNodesUndetected,
         }) {
      declared.push_back(declare());
    }
    return declared;
  }();
  return rules;
}

const Rule* findRule(std::string_view id) {
  const auto found = std::ranges::find(allRules(), id, &Rule::id);
  return found != allRules().end() ? &*found : nullptr;
}

}  // namespace preflight::rules
