#include "webhook/cli/run.hpp"

int main(int argc, char** argv) {
  return preflight::cli::run(argc, argv);
}
