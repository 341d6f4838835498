option(PREFLIGHT_TESTS "Build the tests and the benchmark's programs" ON)
option(PREFLIGHT_FUZZERS "Build the fuzzers; needs clang" OFF)
option(PREFLIGHT_UNITY "Compile each folder as one unit, which is several times faster on a clean build" ON)
set(PREFLIGHT_SANITIZERS "" CACHE STRING "Argument of -fsanitize")

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")

add_library(preflight_settings INTERFACE)
target_include_directories(preflight_settings INTERFACE "${PROJECT_SOURCE_DIR}")
target_compile_options(preflight_settings INTERFACE
  -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Werror
  # Designated initialisers leave fields at their defaults on purpose.
  -Wno-missing-field-initializers
  -fstack-protector-strong
  # g++ 12 raises these inside std::string and std::optional (GCC bugs 105329 and 80635).
  $<$<CXX_COMPILER_ID:GNU>:-Wno-restrict -Wno-maybe-uninitialized>
  # It takes each file of a unity build for a header.
  $<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage>)
target_compile_definitions(preflight_settings INTERFACE _GLIBCXX_ASSERTIONS JSON_USE_IMPLICIT_CONVERSIONS=0)
if(PREFLIGHT_SANITIZERS)
  target_compile_options(preflight_settings INTERFACE -fsanitize=${PREFLIGHT_SANITIZERS} -fno-sanitize-recover=all)
  target_link_options(preflight_settings INTERFACE -fsanitize=${PREFLIGHT_SANITIZERS})
endif()
if(PREFLIGHT_FUZZERS)
  target_compile_options(preflight_settings INTERFACE -fsanitize=fuzzer-no-link)
endif()

# Adds the sources that match the patterns to a target, as one unit of that name.
function(add_source_group target group)
  file(GLOB sources CONFIGURE_DEPENDS ${ARGN})
  target_sources(${target} PRIVATE ${sources})
  set_source_files_properties(${sources} PROPERTIES UNITY_GROUP ${group})
  set_target_properties(${target} PROPERTIES UNITY_BUILD ${PREFLIGHT_UNITY} UNITY_BUILD_MODE GROUP)
endfunction()
