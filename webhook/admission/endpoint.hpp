#pragma once

#include "io/http/server.hpp"
#include "sources/kube/live_state.hpp"
#include "sources/registry/lookups.hpp"
#include "webhook/admission/confirmer.hpp"
#include "webhook/admission/verdict.hpp"

namespace preflight::admission {

// /mutate and /validate: turns a body into a verdict, waiting for outside answers only where they matter.
struct Endpoint {
  const rules::Configuration& configuration;
  const kube::LiveState& state;
  Policy policy;
  // The rest may be left empty.
  registry::Lookups* lookups = nullptr;
  // Without one, the state is taken as it is.
  Confirmer* confirmer = nullptr;
  // Gives a HelmChart's HelmChartConfig, null if it has none, or nothing if that cannot be told by the deadline.
  std::function<std::optional<Json>(View chart, Clock::time_point deadline)> readChartConfig;
  std::function<void(Phase, const Review&, const Verdict&, Clock::duration)> onVerdict;

  // The body must outlive the response's `later`.
  http::Response handle(Phase phase, std::string_view body) const;
};

}  // namespace preflight::admission
