#include <cstdlib>

#include "io/system/system.hpp"
#include "tests/fuzz/targets.hpp"

namespace {

const preflight::tests::FuzzTarget& chosenTarget() {
  const auto name = preflight::environmentVariable("FUZZ_TARGET");
  for (const auto& target : preflight::tests::fuzzTargets()) {
    if (target.name == name) return target;
  }
  preflight::writeStderr("FUZZ_TARGET must name a target of tests/fuzz/targets.cpp; scripts/fuzz runs them all\n");
  std::_Exit(2);
}

}  // namespace

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer names it.
extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  static const auto& target = chosenTarget();
  target.run({data, size});
  return 0;
}
