#include <boost/test/unit_test.hpp>

// The static library has main(), and calls this. BOOST_TEST_MODULE would work only at the top of the unity file.
// NOLINTNEXTLINE(readability-identifier-naming)
boost::unit_test::test_suite* init_unit_test_suite(int /*count*/, char** /*arguments*/) {
  boost::unit_test::framework::master_test_suite().p_name.value = "gpu-preflight";
  return nullptr;
}
