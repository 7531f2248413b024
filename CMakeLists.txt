cmake_minimum_required(VERSION 3.22)
project(CudaTidy VERSION 0.1.0 LANGUAGES C CXX
  DESCRIPTION "Finds misuse of CUDA device symbols and device pointers")

list(APPEND CMAKE_MODULE_PATH "${PROJECT_SOURCE_DIR}/cmake")
include(ProjectSettings)
include(UseClang)

option(BUILD_TESTING "Build the tests" ON)
enable_testing()

add_subdirectory(lib)
add_subdirectory(checks)
add_subdirectory(tool/clang-tidy-plugin)
add_subdirectory(tool/cuda-tidy)
add_subdirectory(tool/cuda-tidy-clangd)
add_subdirectory(runtime-check)

add_subdirectory(bench/scaling)

include(Install)

if(BUILD_TESTING)
  add_subdirectory(test)
endif()
