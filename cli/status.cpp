#include "cli/diagnose.hpp"
#include "cli/report/fleet.hpp"
#include "io/system/system.hpp"

namespace preflight::cli {

int statusCommand(const Arguments& arguments) {
  Arguments reading = arguments;
  reading.allNamespaces = true;
  reading.allowEmpty = true;
  reading.readsLogs = false;
  rules::Configuration configuration = configure(reading);
  const report::Report report = inspectCluster(reading, configuration, std::nullopt);
  if (arguments.output == "text") {
    writeStdout(report::fleetAsText(report, arguments.eachNode, arguments.withPods));
  } else {
    writeStdout(arguments.output == "json" ? report::fleetAsJson(report) : report::asHtml(report));
  }
  return 0;
}

}  // namespace preflight::cli
