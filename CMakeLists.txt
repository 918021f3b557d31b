cmake_minimum_required(VERSION 3.21)

file(STRINGS include/patchflow/patchflow.h version_line REGEX "^#define PF_VERSION ")
string(REGEX MATCH "[0-9]+\\.[0-9]+\\.[0-9]+" version "${version_line}")
project(patchflow VERSION ${version} LANGUAGES C
  DESCRIPTION "Lattice-Boltzmann flow on fixed refinement patches")

option(PATCHFLOW_COMMAND "Build the patchflow command" ${PROJECT_IS_TOP_LEVEL})
option(PATCHFLOW_TESTS "Build the tests, the examples and the command" ${PROJECT_IS_TOP_LEVEL})
option(PATCHFLOW_WERROR "Treat compiler warnings as errors" OFF)
set(PATCHFLOW_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined")

if(PROJECT_IS_TOP_LEVEL)
  if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "The build type" FORCE)
  endif()
  set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
endif()

find_package(PkgConfig REQUIRED)
include(cmake/flags.cmake)
include(cmake/library.cmake)
if(PATCHFLOW_COMMAND OR PATCHFLOW_TESTS)
  include(cmake/command.cmake)
endif()
if(PATCHFLOW_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
