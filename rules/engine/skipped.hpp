#pragma once

#include <cstddef>
#include <string>

#include <fmt/format.h>

namespace preflight::rules {

// The one record of something that was not judged. The exit status and every output format derive from these.
struct Skipped {
  // From the slightest to the gravest.
  enum class Gap {
    // A rule lacks a feature that is off unless the user asks for it.
    Option,
    // A rule lacks something that the input does not show.
    Evidence,
    // A rule lacks a whole kind of the cluster's objects.
    Kind,
    // Host facts are stale, or match no node.
    HostFacts,
    // A file could not be read, and nothing shows that an install depends on it.
    UnreadFile,
    // A part of the input is unknown or left out.
    Part,
    // An install is written for a tool whose files are not read.
    UnsupportedInstall,
    // An install in a known form could not be read or built.
    UnreadInstall,
  };

  // Empty unless it is a single rule that could not run in full.
  std::string rule;
  std::string reason;
  Gap gap = Gap::Evidence;
  // Where it stands, and how to supply what is missing. Each may be empty.
  std::string file;
  std::size_t line = 0;
  std::string fix;

  bool isInstall() const { return gap >= Gap::UnsupportedInstall; }
  // "FILE:LINE: REASON".
  std::string located() const {
    return file.empty() ? reason : fmt::format("{}{}: {}", file, line > 0 ? fmt::format(":{}", line) : "", reason);
  }
  std::string describe() const { return fix.empty() ? located() : fmt::format("{}. Fix: {}", located(), fix); }

  auto operator<=>(const Skipped&) const = default;
};

}  // namespace preflight::rules
