set(Boost_USE_STATIC_LIBS ON)
find_package(Boost 1.81 CONFIG REQUIRED COMPONENTS unit_test_framework)

# What the unit tests and the fuzzer share: the unit tests replay every input that the fuzzer found.
add_library(preflight_test_support STATIC)
add_source_group(preflight_test_support support support/*.cpp fuzz/targets.cpp fuzz/repository.cpp)
target_compile_definitions(preflight_test_support PUBLIC PREFLIGHT_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
target_link_libraries(preflight_test_support PUBLIC preflight_cli preflight_shared_libraries)

add_executable(unit-tests)
add_source_group(unit-tests unit unit/*.cpp)
target_link_libraries(unit-tests PRIVATE preflight_test_support Boost::unit_test_framework)
# Optimising the tests themselves takes longer than it saves.
target_compile_options(unit-tests PRIVATE -O0 -U_FORTIFY_SOURCE)
add_test(NAME unit-tests COMMAND unit-tests)

if(PREFLIGHT_FUZZERS)
  add_executable(fuzzer fuzz/main.cpp)
  target_link_libraries(fuzzer PRIVATE preflight_test_support)
  target_link_options(fuzzer PRIVATE -fsanitize=fuzzer)
endif()

add_executable(limit-server bench/limit_server.cpp)
target_link_libraries(limit-server PRIVATE preflight_webhook preflight_shared_libraries)
