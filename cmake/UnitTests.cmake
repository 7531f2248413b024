# cuda_tidy_add_unittest(<name> SOURCES <file>... [LIBRARIES <target>...])
#
# Builds a GoogleTest binary and makes each of its cases a CTest test. The macro
# CUDA_TIDY_TEST_INPUTS names the Inputs folder beside the calling CMakeLists.txt.
include_guard()

find_package(GTest REQUIRED CONFIG)
include(GoogleTest)

function(cuda_tidy_add_unittest name)
  cmake_parse_arguments(PARSE_ARGV 1 ARG "" "" "SOURCES;LIBRARIES")
  add_executable(${name} ${ARG_SOURCES})
  target_link_libraries(${name} PRIVATE ${ARG_LIBRARIES} GTest::gmock_main)
  target_compile_definitions(${name} PRIVATE
    CUDA_TIDY_TEST_INPUTS="${CMAKE_CURRENT_SOURCE_DIR}/Inputs")
  # Optimising GoogleTest's macros takes longer than the tests run.
  target_compile_options(${name} PRIVATE -O0)
  set_target_properties(${name} PROPERTIES
    RUNTIME_OUTPUT_DIRECTORY "${CMAKE_BINARY_DIR}/unittests")
  gtest_discover_tests(${name} DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60
    PROPERTIES TIMEOUT 600)
endfunction()
