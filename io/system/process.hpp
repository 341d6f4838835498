#pragma once

#include <chrono>
#include <set>
#include "rules/base/text.hpp"

namespace preflight {

struct ProgramOptions {
  // It is killed when it has run for this long.
  std::chrono::seconds timeout;
  // Instead of ours, as NAME=VALUE.
  std::optional<Strings> environment;
  bool keepsStdin = false;
  bool keepsStderr = false;
};

struct ProgramResult {
  // Why it could not be started; else 0.
  int startError = 0;
  bool succeeded = false;
  bool timedOut = false;
  std::string output;
  std::string errors;
};

// Runs a program from PATH, without a shell, and waits for it.
ProgramResult runProgram(Strings command, ProgramOptions options);
// Runs kubectl and Helm. One that has timed out is not started again, and with a timeout of zero none is started.
class Tools {
 public:
  explicit Tools(std::chrono::seconds timeout = {}) : timeout_(timeout) {}

  // Its standard output. Throws UserError, with the program's own words, if it fails.
  std::string outputOf(const Strings& command);

 private:
  std::chrono::seconds timeout_;
  std::set<std::string> timedOut_;
};

// Only its owner can read it, and it goes with this object.
class TemporaryFolder {
 public:
  TemporaryFolder();
  ~TemporaryFolder();
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;

  const std::string& path() const { return path_; }

 private:
  std::string path_;
};

}  // namespace preflight
