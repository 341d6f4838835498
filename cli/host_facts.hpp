#pragma once

#include "cli/setup.hpp"
#include "sources/kube/survey.hpp"

namespace preflight::cli {

// With --probe, runs the probe's pods and adds their facts. Throws UserError.
void addHostFacts(kube::Api& api, const Arguments& arguments, const rules::Catalog& catalog, kube::Survey& survey);
// Says which facts were not believed, and which nodes neither facts nor labels tell about.
void reportDoubtsOfHosts(const rules::StateBuilder& state, const Arguments& arguments, Time now,
                         report::Report& report);

}  // namespace preflight::cli
