add_library(preflight_webhook STATIC)
add_source_group(preflight_webhook admission admission/*.cpp serve/*.cpp)
target_compile_definitions(preflight_webhook PUBLIC PREFLIGHT_VERSION="${PROJECT_VERSION}")
target_link_libraries(preflight_webhook PUBLIC preflight_sources)
