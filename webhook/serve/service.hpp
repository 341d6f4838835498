#pragma once

#include "sources/kube/api.hpp"
#include "sources/registry/lookups.hpp"
#include "webhook/admission/verdict.hpp"

namespace preflight::serve {

struct Options {
  std::string listen = ":9443";
  std::string metricsListen;
  std::string ns;
  std::string name = "gpu-preflight";
  admission::Policy policy;
  std::string certificateFile;
  std::string keyFile;
  std::string clientAuthoritiesFile;
  std::size_t threads = 0;
  bool events = true;
  // Watch the pods of the chart's probe.
  bool hostFacts = false;
  // All in seconds.
  unsigned shutdownDelay = 5;
  unsigned authorityLifetime = 365 * 24 * 3600;
  unsigned watchSilence = 90;
  // The time limit of a driver upgrade.
  unsigned missingGpusAfter = 45 * 60;
};

// Serves until SIGTERM or SIGINT. With an API the state is watched; without one it stays as it is given.
void run(const Options& options, const rules::Configuration& configuration, rules::StateBuilder state, kube::Api* api,
         registry::Lookups* lookups);

}  // namespace preflight::serve
