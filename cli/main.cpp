#include "cli/run.hpp"

// jemalloc's settings: little memory is kept in reserve, and that of large bodies goes back to the system at once.
// NOLINTNEXTLINE(readability-identifier-naming)
const char* malloc_conf = "narenas:1,tcache_max:1024,oversize_threshold:262144,dirty_decay_ms:10,thp:never";

int main(int argc, char** argv) {
  return preflight::cli::run(argc, argv);
}
