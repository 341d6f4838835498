#include "cli/commands.hpp"

namespace preflight::cli {

int probeCommand(const Arguments& arguments) {
  probe::run(arguments.probe);
  return 0;
}

}  // namespace preflight::cli
