add_library(preflight_cli STATIC)
add_source_group(preflight_cli commands *.cpp)
add_source_group(preflight_cli report report/*.cpp)
# The tests link the library, and have a main of their own.
get_target_property(library_sources preflight_cli SOURCES)
list(FILTER library_sources EXCLUDE REGEX "/main\\.cpp$")
set_target_properties(preflight_cli PROPERTIES SOURCES "${library_sources}")
set_source_files_properties(main.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
target_link_libraries(preflight_cli PUBLIC preflight_webhook PRIVATE CLI11::CLI11)

add_executable(gpu-preflight main.cpp)
target_link_libraries(gpu-preflight PRIVATE preflight_allocator preflight_cli preflight_shared_libraries)
