#pragma once

#include <cstddef>

namespace preflight {

// What an output can show. A file or a pipe gets plain, whole lines.
struct Terminal {
  bool colour = false;
  std::size_t width = 0;

  static Terminal ofStdout();
  static Terminal ofStderr();
};

}  // namespace preflight
