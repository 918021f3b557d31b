cmake_minimum_required(VERSION 3.20)
project(patchflow VERSION 0.1.0 LANGUAGES C)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_C_STANDARD 11)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_C_VISIBILITY_PRESET hidden)

find_package(Threads REQUIRED)
find_package(OpenSSL REQUIRED COMPONENTS Crypto)
find_package(PkgConfig REQUIRED)
pkg_check_modules(YAML REQUIRED IMPORTED_TARGET yaml-0.1)
pkg_check_modules(JANSSON REQUIRED IMPORTED_TARGET jansson)
pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)

add_compile_definitions(_GNU_SOURCE)
add_compile_options(-ffp-contract=off -fno-math-errno -fno-trapping-math -Wall -Wextra -Wpedantic -Wshadow
  -Wconversion -Wdouble-promotion -Wstrict-prototypes -Wmissing-prototypes -Wformat=2 -Wundef -Wvla -Wcast-qual)
include_directories(${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/include)

file(GLOB_RECURSE library_sources CONFIGURE_DEPENDS
  runtime/*.c kernels_src/*.c levels/*.c boundaries/*.c engine/*.c io/*.c)
add_library(patchflow_static STATIC ${library_sources})
target_link_libraries(patchflow_static PUBLIC
  Threads::Threads OpenSSL::Crypto PkgConfig::YAML m ${CMAKE_DL_LIBS})

file(GLOB_RECURSE command_sources CONFIGURE_DEPENDS cli/*.c oracle/*.c)
list(FILTER command_sources EXCLUDE REGEX "cli/main.c$")
file(GLOB support_sources CONFIGURE_DEPENDS tests/support/*.c)
add_library(patchflow_commands STATIC ${command_sources} runtime/base/error.c)
target_link_libraries(patchflow_commands PUBLIC patchflow_static PkgConfig::JANSSON)
add_library(patchflow_test_support STATIC ${support_sources} runtime/base/error.c)
target_link_libraries(patchflow_test_support PUBLIC patchflow_commands PkgConfig::CMOCKA)
if(EXISTS ${PROJECT_SOURCE_DIR}/cli/main.c)
  add_executable(patchflow cli/main.c)
  target_link_libraries(patchflow PRIVATE patchflow_commands)
endif()

enable_testing()
file(GLOB_RECURSE test_sources CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} tests/test_*.c)
foreach(source IN LISTS test_sources)
  get_filename_component(name ${source} NAME_WE)
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE patchflow_test_support)
  target_compile_definitions(${name} PRIVATE
    PF_SOURCE_DIR="${PROJECT_SOURCE_DIR}" PF_COMMAND="${PROJECT_BINARY_DIR}/patchflow")
  add_test(NAME ${name} COMMAND ${name})
  set_tests_properties(${name} PROPERTIES SKIP_RETURN_CODE 77)
endforeach()
