# Writes the data files into one source file. CMake runs again whenever one of them changes.
function(embed_data_files output)
  set(literals "")
  foreach(file IN LISTS ARGN)
    file(READ "${file}" text)
    get_filename_component(name "${file}" NAME)
    string(APPEND literals "    {\"${name}\", R\"data(${text})data\"},\n")
  endforeach()
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${ARGN})
  file(CONFIGURE OUTPUT "${output}" @ONLY CONTENT [[
#include "rules/catalog/embedded.hpp"

std::span<const preflight::rules::DataFile> preflight::rules::embeddedDataFiles() {
  static constexpr DataFile files[] = {
@literals@  };
  return files;
}
]])
endfunction()
