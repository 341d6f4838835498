#pragma once

#include <unistd.h>

#include "cli/report/report.hpp"
#include "io/system/system.hpp"

namespace preflight::cli {

// One line on a terminal that says what is going on, once that has taken a second. It is wiped at the end.
class Progress {
 public:
  Progress() = default;
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress() {
    if (shown_) writeStderr(kWipe);
  }

  template <typename Describe>
  void show(const Describe& describe) {
    if (!terminal_ || Clock::now() < next_) return;
    next_ = Clock::now() + std::chrono::milliseconds(200);
    shown_ = true;
    // A line that wraps cannot be wiped.
    writeStderr(fmt::format("{}{}", kWipe, clip(report::inert(describe()), 79)));
  }

 private:
  static constexpr std::string_view kWipe = "\r\033[K";
  bool terminal_ = isatty(STDERR_FILENO) != 0 && environmentVariable("TERM") != "dumb";
  Clock::time_point next_ = Clock::now() + std::chrono::seconds(1);
  bool shown_ = false;
};

}  // namespace preflight::cli
