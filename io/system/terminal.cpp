#include "io/system/terminal.hpp"

#include <sys/ioctl.h>
#include <unistd.h>

#include "io/system/system.hpp"

namespace preflight {
namespace {

Terminal terminalAt(int descriptor) {
  winsize size{};
  if (ioctl(descriptor, TIOCGWINSZ, &size) != 0) return {};
  return {environmentVariable("NO_COLOR").empty() && environmentVariable("TERM") != "dumb", size.ws_col};
}

}  // namespace

Terminal Terminal::ofStdout() {
  return terminalAt(STDOUT_FILENO);
}

Terminal Terminal::ofStderr() {
  return terminalAt(STDERR_FILENO);
}

}  // namespace preflight
