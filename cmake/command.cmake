# The command. All but main() is a library, so that tests can call it. It links the static
# libpatchflow, because `verify` and `bench` reach behind the public header.

pkg_check_modules(PATCHFLOW_JANSSON REQUIRED IMPORTED_TARGET jansson)
pkg_check_modules(PATCHFLOW_PNG REQUIRED IMPORTED_TARGET libpng)
pkg_check_modules(PATCHFLOW_MPFR REQUIRED IMPORTED_TARGET mpfr)

file(GLOB_RECURSE command_sources CONFIGURE_DEPENDS RELATIVE "${PROJECT_SOURCE_DIR}"
  cli/*.c oracle/*.c)
list(REMOVE_ITEM command_sources cli/main.c)
add_library(patchflow_commands STATIC ${command_sources})
patchflow_set_flags(patchflow_commands)
target_link_libraries(patchflow_commands PUBLIC
  patchflow_static PkgConfig::PATCHFLOW_JANSSON PkgConfig::PATCHFLOW_PNG PkgConfig::PATCHFLOW_MPFR
  ${library_dependencies})

add_executable(patchflow cli/main.c)
patchflow_set_flags(patchflow)
target_link_libraries(patchflow PRIVATE patchflow_commands)
