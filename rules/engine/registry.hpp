#pragma once

#include "rules/engine/rule.hpp"

namespace preflight::rules {

// Each is defined in the file of its name, under checks/ or audit/.
Rule driverImageMissing();
Rule driverImageUnverified();
Rule driverVersionMalformed();
Rule driverMixedOs();
Rule driverPreinstalledLabel();
Rule driverHostConflict();
Rule containerdSocket();
Rule containerdConfig();
Rule toolkitEnvInvalid();
Rule runtimeClassConflict();
Rule runtimeClassMissing();
Rule runtimeHandlerMissing();
Rule imageRetired();
Rule knownIssue();
Rule driverGpuUnsupported();
Rule driverKernelIncompatible();
Rule driverOptionsConflict();
Rule driverSelectorOverlap();
Rule driverResourceUnused();
Rule platformOwnsStack();
Rule runtimeMixed();
Rule runtimeClassUnset();
Rule cdiConflict();
Rule imageReferenceInvalid();
Rule imageMissing();
Rule policyDuplicate();
Rule configMissing();
Rule sharingConfigInvalid();
Rule migProfileUnknown();
Rule taintNotTolerated();
Rule namespaceBlocksOperands();
Rule devicePluginDuplicate();
Rule toolkitVulnerable();
Rule fieldIgnored();
Rule fieldInvalid();
Rule valuesKeyUnknown();
Rule valuesNumberUnquoted();
Rule operandFailing();
Rule operandStalled();
Rule gpuNodesUndetected();

}  // namespace preflight::rules
