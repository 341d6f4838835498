#pragma once

#include "webhook/admission/verdict.hpp"
#include "webhook/http/server.hpp"
#include "webhook/kube/live_state.hpp"
#include "webhook/registry/lookups.hpp"

namespace preflight::admission {

// /mutate and /validate: turns a body into a verdict, waiting for outside answers only where they matter.
struct Endpoint {
  const rules::Configuration& configuration;
  const kube::LiveState& state;
  Policy policy;
  // The rest may be left empty.
  registry::Lookups* lookups = nullptr;
  // Asks the API server itself whether a RuntimeClass is absent. False if it cannot tell.
  std::function<bool(const std::string& name)> confirmsClassAbsent;
  std::function<void(Phase, const Review&, const Verdict&, Clock::duration)> onVerdict;

  // The body must outlive the response's `later`.
  http::Response handle(Phase phase, std::string_view body) const;
};

}  // namespace preflight::admission
