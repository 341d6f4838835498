#include "cli/setup.hpp"
#include "io/system/error.hpp"

namespace preflight::cli {

int serveCommand(const Arguments& arguments) {
  rules::Configuration configuration = configure(arguments);
  configuration.repairsPods = arguments.serve.policy.repair && arguments.serve.policy.mode != admission::Mode::Warn;
  configuration.injectedClass = arguments.injectedClass;
  const auto lookups = openRegistries(arguments);
  if (!arguments.clusterFiles.empty()) {
    // In a statement of its own, so that the files' text is freed before serving starts.
    rules::StateBuilder state = std::move(readClusterFiles(arguments.clusterFiles, configuration.catalog).state);
    for (const auto& doubt : state.doubtsOfHosts(currentTime())) printNote(doubt);
    serve::run(arguments.serve, configuration, std::move(state), nullptr, lookups.get());
    return 0;
  }
  kube::Api api(kube::findAccess(arguments.kubeconfig));
  // A process that answers the network should start no programs.
  if (!api.access().exec.is_null())
    throw UserError("serve runs no credential plugins; give it a kubeconfig with a token or a client certificate");
  serve::run(arguments.serve, configuration,
             rules::StateBuilder(configuration.catalog, "have not been read by the webhook"), &api, lookups.get());
  return 0;
}

}  // namespace preflight::cli
