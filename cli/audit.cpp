#include "cli/diagnose.hpp"

namespace preflight::cli {

int auditCommand(const Arguments& arguments) {
  rules::Configuration configuration = configure(arguments);
  return deliver(inspectCluster(arguments, configuration, std::nullopt), arguments, false);
}

}  // namespace preflight::cli
