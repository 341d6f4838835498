#pragma once

#include <string>

namespace preflight::probe {

struct Options {
  std::string root = "/";
  std::string node;
  // Where the kubelet looks for a container's termination message.
  std::string messageFile;
  // Outlives the container, and holds what it last reported.
  std::string memoryFile;
};

// Prints the facts, or leaves them as the termination message. With a memory, it returns only once they differ from
// the last that it reported: a container speaks by ending, and the kubelet starts it again. Throws UserError.
void run(const Options& options);

}  // namespace preflight::probe
