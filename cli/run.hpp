#pragma once

namespace preflight::cli {

// Gives the exit status: 0 passed, 1 findings, 2 could not run.
int run(int argc, char** argv);

}  // namespace preflight::cli
