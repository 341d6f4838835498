#pragma once

#include "rules/engine/context.hpp"
#include "webhook/admission/review.hpp"

// A HelmChart, HelmRelease or Application that installs the operator's chart or the device plugin's.
namespace preflight::admission {

bool isRelease(View object);
bool installsPlugin(View release);
// Only k3s's HelmChart is followed by a job that nobody watches. Denying the others would stop a whole sync.
bool startsHelmJob(View object);

// Judges it by its inline values, and those of a HelmChart's config if that is present. Each finding is the release's
// own, with the Helm key as its path. With `repairs`, what the repair of its ClusterPolicy will fix is a warning.
rules::Findings judgeRelease(View release, View config, const rules::Environment& environment,
                             const rules::RuleIds& waived, bool repairs);

}  // namespace preflight::admission
