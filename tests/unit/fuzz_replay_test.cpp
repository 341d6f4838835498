#include "io/system/system.hpp"
#include "tests/fuzz/targets.hpp"
#include "tests/unit/expect.hpp"

namespace preflight::tests {

BOOST_AUTO_TEST_SUITE(fuzz_replay)

// An input belongs to the target that its name starts with.
BOOST_AUTO_TEST_CASE(seeds_and_found_inputs_pass) {
  for (const auto* folder : {"tests/fuzz/seeds", "tests/fuzz/regressions"}) {
    for (const auto& file : std::filesystem::directory_iterator(projectFile(folder))) {
      const std::string name = file.path().filename();
      const auto* target = std::ranges::find(fuzzTargets(), name.substr(0, name.find('-')), &FuzzTarget::name);
      expect(target != fuzzTargets().end(), name + " names no target");
      if (target != fuzzTargets().end()) expectEqual(errorOf([&] { target->run(readSmallFile(file)); }), "", name);
    }
  }
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace preflight::tests
