# Each tests/**/test_*.c is a program, a target and a test of that name. Exit code 77 skips it.
#
#   Label       Tests               Why they stand apart
#   long        test_long_*.c       minutes to hours; outside CI
#   gpu         test_gpu_*.c        skipped without a GPU
#   validation  tests/validation/   too slow under sanitizers

pkg_check_modules(PATCHFLOW_CMOCKA REQUIRED IMPORTED_TARGET cmocka)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")

# A German locale, for the tests that set a decimal comma. LOCPATH points them to it.
set(locale_folder "${PROJECT_BINARY_DIR}/locales")
find_program(PATCHFLOW_LOCALEDEF localedef)
if(NOT EXISTS "${locale_folder}/de_DE.UTF-8/LC_NUMERIC")
  file(MAKE_DIRECTORY "${locale_folder}")
  execute_process(
    COMMAND "${PATCHFLOW_LOCALEDEF}" -i de_DE -f UTF-8 "${locale_folder}/de_DE.UTF-8"
    RESULT_VARIABLE localedef_failed OUTPUT_QUIET ERROR_QUIET)
  if(localedef_failed)
    message(STATUS "localedef could not make de_DE.UTF-8; the locale tests need the system's")
  endif()
endif()

function(patchflow_add_test name)
  cmake_parse_arguments(PARSE_ARGV 1 test "" "" "LABELS;COMMAND")
  set(seconds 600)
  if("long" IN_LIST test_LABELS)
    set(seconds 43200)
  endif()
  add_test(NAME ${name} COMMAND ${test_COMMAND})
  set_tests_properties(${name} PROPERTIES
    LABELS "${test_LABELS}" SKIP_RETURN_CODE 77 TIMEOUT ${seconds}
    ENVIRONMENT "LOCPATH=${locale_folder};PATCHFLOW_CACHE=${PROJECT_BINARY_DIR}/kernel-cache")
endfunction()

set(test_definitions
  PF_SOURCE_DIR="${PROJECT_SOURCE_DIR}" PF_COMMAND="${PROJECT_BINARY_DIR}/patchflow")

file(GLOB_RECURSE support_sources CONFIGURE_DEPENDS support/*.c)
add_library(patchflow_test_support STATIC ${support_sources})
patchflow_set_flags(patchflow_test_support)
target_compile_definitions(patchflow_test_support PUBLIC ${test_definitions})
target_link_libraries(patchflow_test_support PUBLIC patchflow_commands PkgConfig::PATCHFLOW_CMOCKA)

file(GLOB_RECURSE test_sources CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" test_*.c)
foreach(source IN LISTS test_sources)
  get_filename_component(name "${source}" NAME_WE)
  add_executable(${name} "${source}")
  patchflow_set_flags(${name})
  target_link_libraries(${name} PRIVATE patchflow_test_support)

  set(labels "")
  if(name MATCHES "^test_(long|gpu)_")
    list(APPEND labels ${CMAKE_MATCH_1})
  endif()
  if(source MATCHES "^validation/")
    list(APPEND labels validation)
  endif()
  patchflow_add_test(${name} LABELS ${labels} COMMAND ${name})
endforeach()

# The library declares the CUDA calls that it uses. This test holds them to the real headers.
find_path(PATCHFLOW_CUDA_INCLUDE nvrtc.h
  HINTS ENV CUDA_HOME ENV CUDA_PATH PATHS /usr/local/cuda /opt/cuda PATH_SUFFIXES include
  DOC "The folder of cuda.h and nvrtc.h, for tests alone")
if(EXISTS "${PATCHFLOW_CUDA_INCLUDE}/cuda.h" AND TARGET test_cuda_declarations)
  target_compile_definitions(test_cuda_declarations PRIVATE PF_HAVE_CUDA_HEADERS)
  target_include_directories(test_cuda_declarations SYSTEM PRIVATE "${PATCHFLOW_CUDA_INCLUDE}")
endif()
