# The static binary, the install rules and the packages. scripts/package is the way in.
include(GNUInstallDirs)

set(PREFLIGHT_PROMETHEUS_SOURCE "" CACHE PATH "Source of the installed prometheus-cpp; enables gpu-preflight-static")
set(installed_target gpu-preflight)

if(PREFLIGHT_PROMETHEUS_SOURCE)
  # Debian has no static prometheus-cpp. Its installed headers serve, so only the sources are needed.
  file(GLOB_RECURSE prometheus_sources "${PREFLIGHT_PROMETHEUS_SOURCE}/core/src/*.cc")
  add_library(preflight_prometheus OBJECT ${prometheus_sources})
  set_target_properties(preflight_prometheus PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
  find_library(PREFLIGHT_STATIC_SSL libssl.a REQUIRED)
  find_library(PREFLIGHT_STATIC_CRYPTO libcrypto.a REQUIRED)

  add_executable(gpu-preflight-static "${PROJECT_SOURCE_DIR}/cli/main.cpp")
  # Those that use OpenSSL are named, so that they come before it.
  target_link_libraries(gpu-preflight-static PRIVATE
    preflight_allocator preflight_cli preflight_webhook preflight_sources preflight_io preflight_certs preflight_prometheus
    "${PREFLIGHT_STATIC_SSL}" "${PREFLIGHT_STATIC_CRYPTO}")
  # The linker warns about getaddrinfo, but glibc 2.34 and later have the hosts file and DNS built in.
  target_link_options(gpu-preflight-static PRIVATE -static -s -Wl,--gc-sections)
  set(installed_target gpu-preflight-static)
else()
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
endif()

install(PROGRAMS "$<TARGET_FILE:${installed_target}>" TYPE BIN RENAME gpu-preflight)
# kubectl turns `kubectl gpu-preflight` into this name.
file(MAKE_DIRECTORY "${PROJECT_BINARY_DIR}/links")
file(CREATE_LINK gpu-preflight "${PROJECT_BINARY_DIR}/links/kubectl-gpu_preflight" SYMBOLIC)
install(FILES "${PROJECT_BINARY_DIR}/links/kubectl-gpu_preflight" TYPE BIN)
install(DIRECTORY "${PROJECT_SOURCE_DIR}/deploy/" DESTINATION "${CMAKE_INSTALL_DATADIR}/gpu-preflight"
  USE_SOURCE_PERMISSIONS PATTERN Dockerfile EXCLUDE)
# Messages refer to the manual.
install(DIRECTORY "${PROJECT_SOURCE_DIR}/docs" "${PROJECT_SOURCE_DIR}/examples" TYPE DOC)
install(FILES README.md CHANGELOG.md CONTRIBUTING.md TYPE DOC)

# Installs what the program prints for these arguments.
function(install_output arguments destination)
  get_filename_component(name "${destination}" NAME)
  get_filename_component(folder "${destination}" DIRECTORY)
  set(file "${PROJECT_BINARY_DIR}/printed/${name}")
  file(MAKE_DIRECTORY "${PROJECT_BINARY_DIR}/printed")
  install(CODE "execute_process(COMMAND \"$<TARGET_FILE:${installed_target}>\" ${arguments}
    OUTPUT_FILE \"${file}\" COMMAND_ERROR_IS_FATAL ANY)")
  install(FILES "${file}" DESTINATION "${CMAKE_INSTALL_DATADIR}/${folder}")
endfunction()
install_output("help --man COMMAND gzip -9n" man/man1/gpu-preflight.1.gz)
install_output("completion bash" bash-completion/completions/gpu-preflight)
install_output("completion zsh" zsh/vendor-completions/_gpu-preflight)
install_output("completion fish" fish/vendor_completions.d/gpu-preflight.fish)

set(CPACK_GENERATOR DEB TGZ)
set(CPACK_PACKAGE_CONTACT "gpu-preflight maintainers")
set(CPACK_PACKAGE_DIRECTORY "${PROJECT_BINARY_DIR}/packages")
set(CPACK_PACKAGE_FILE_NAME "gpu-preflight-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR}")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION "An admission webhook and a command-line checker for the operator's policies.")
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS ca-certificates)
set(CPACK_DEBIAN_PACKAGE_SECTION admin)
include(CPack)
