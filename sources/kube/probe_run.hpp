#pragma once

#include "rules/catalog/catalog.hpp"
#include "sources/kube/api.hpp"

namespace preflight::kube {

// What --probe runs. The image and namespace default to those of the installed chart.
struct ProbeRun {
  bool wanted = false;
  std::string image;
  std::string ns;
  bool asRoot = false;
  std::string timeout = "2m";
};

struct ProbeListener {
  std::function<void(std::string_view)> onNote;
  std::function<void(std::size_t done, std::size_t all)> onProgress;
};

// Runs a short-lived pod on each node that may have a GPU, and gives their HostFacts in order of name. The pods are
// removed whatever happens; on SIGINT, SIGTERM or SIGHUP the process then ends by that signal. Throws UserError.
std::vector<Json> probeNodes(Api& api, const rules::Catalog& catalog, const ProbeRun& run,
                             const ProbeListener& listener);

}  // namespace preflight::kube
