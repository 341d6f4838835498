add_library(preflight_certs STATIC)
add_source_group(preflight_certs certs *.cpp)
target_link_libraries(preflight_certs PUBLIC preflight_settings)
