#include "rules/registry/registry.hpp"

#include "rules/diagnosis/stack_rules.hpp"

// Declares the function that makes a rule, and calls it. Each is in the file of its name, under checks/ or diagnosis/.
#define ADD_RULE(make) \
  extern Rule make();  \
  rules.push_back(make())

namespace preflight::rules {

const std::vector<Rule>& allRules() {
  static const std::vector<Rule> all = [] {
    std::vector<Rule> rules;
    ADD_RULE(driverImageMissing);
    ADD_RULE(driverImageUnverified);
    ADD_RULE(driverVersionMalformed);
    ADD_RULE(driverMixedOs);
    ADD_RULE(driverPreinstalledLabel);
    ADD_RULE(driverHostConflict);
    ADD_RULE(containerdSocket);
    ADD_RULE(containerdConfig);
    ADD_RULE(toolkitEnvInvalid);
    ADD_RULE(runtimeClassConflict);
    ADD_RULE(runtimeClassMissing);
    ADD_RULE(runtimeHandlerMissing);
    ADD_RULE(imageRetired);
    ADD_RULE(knownIssue);
    ADD_RULE(driverGpuUnsupported);
    ADD_RULE(driverKernelIncompatible);
    ADD_RULE(driverOptionsConflict);
    ADD_RULE(driverSelectorOverlap);
    ADD_RULE(driverResourceUnused);
    ADD_RULE(platformOwnsStack);
    ADD_RULE(runtimeMixed);
    ADD_RULE(runtimeClassUnset);
    ADD_RULE(gpuRequestInvalid);
    ADD_RULE(gpuRequestUnmet);
    ADD_RULE(cudaTooNew);
    ADD_RULE(cdiConflict);
    ADD_RULE(imageReferenceInvalid);
    ADD_RULE(imageMissing);
    ADD_RULE(policyDuplicate);
    ADD_RULE(configMissing);
    ADD_RULE(sharingConfigInvalid);
    ADD_RULE(pluginEnvInvalid);
    ADD_RULE(migConfigInvalid);
    ADD_RULE(migProfileUnknown);
    ADD_RULE(taintNotTolerated);
    ADD_RULE(namespaceBlocksOperands);
    ADD_RULE(devicePluginDuplicate);
    ADD_RULE(pluginSelectsNoNode);
    ADD_RULE(mpsDaemonMissing);
    ADD_RULE(toolkitVulnerable);
    ADD_RULE(fieldIgnored);
    ADD_RULE(fieldInvalid);
    ADD_RULE(driverApplyOrder);
    ADD_RULE(driverNodesUncovered);
    ADD_RULE(nodeLabelsMissing);
    ADD_RULE(priorityClassMissing);
    ADD_RULE(draUnsupported);
    ADD_RULE(draWorkloadUnserved);
    ADD_RULE(hostDriverMissing);
    ADD_RULE(hostDriverMismatch);
    ADD_RULE(driverSignatureRequired);
    ADD_RULE(gpuHeldByOtherDriver);
    ADD_RULE(fabricManagerMissing);
    ADD_RULE(hostUnprepared);
    ADD_RULE(containerdSecond);
    ADD_RULE(toolkitLeftover);
    ADD_RULE(toolkitFolderLocked);
    ADD_RULE(waiverUnknown);
    ADD_RULE(releaseUnlisted);
    ADD_RULE(releaseSkipsSeries);
    ADD_RULE(releaseDowngrade);
    ADD_RULE(releaseUnsupported);
    ADD_RULE(releaseUninstallsOnFailure);
    ADD_RULE(valuesRefused);
    ADD_RULE(valuesKeyUnknown);
    ADD_RULE(valuesNumberUnquoted);
    std::ranges::copy(diagnosedRules(), std::back_inserter(rules));
    ADD_RULE(gpuNodesUndetected);
    return rules;
  }();
  return all;
}

}  // namespace preflight::rules

#undef ADD_RULE
