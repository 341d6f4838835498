# Writes the data files into one source file. CMake runs again whenever one of them changes.
function(embed_data_files output)
  set(literals "")
  foreach(file IN LISTS ARGN)
    file(READ "${file}" text)
    string(APPEND literals "    R\"data(${text})data\",\n")
  endforeach()
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${ARGN})
  file(CONFIGURE OUTPUT "${output}" @ONLY CONTENT [[
#include "rules/catalog/embedded.hpp"

std::span<const std::string_view> preflight::rules::embeddedDataFiles() {
  static constexpr std::string_view files[] = {
@literals@  };
  return files;
}
]])
endfunction()
