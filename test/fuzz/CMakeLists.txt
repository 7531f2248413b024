# The fuzzers are a project of their own, because libFuzzer needs Clang and the
# sanitizers need every library compiled once more. AddTests.cmake builds it.
cmake_minimum_required(VERSION 3.22)
project(CudaTidyFuzzers VERSION 0 LANGUAGES C CXX)

get_filename_component(root ../.. ABSOLUTE)
list(APPEND CMAKE_MODULE_PATH "${root}/cmake")
set(CMAKE_BUILD_TYPE Fuzz)
include(ProjectSettings)
include(UseClang)

set(sanitize -fsanitize=address,undefined,fuzzer-no-link -fno-sanitize=vptr
  -fno-sanitize-recover=all)
add_compile_options(-O1 -gline-tables-only -D_GLIBCXX_ASSERTIONS ${sanitize})
add_link_options(${sanitize} -fsanitize=fuzzer)

foreach(library Analysis CudaModel Domain Engine Facts Link Nvcc Report Summary Trace)
  add_subdirectory("${root}/lib/${library}" ${library} EXCLUDE_FROM_ALL)
endforeach()
add_subdirectory("${root}/checks" checks EXCLUDE_FROM_ALL)

function(add_fuzzer name source)
  cmake_parse_arguments(PARSE_ARGV 2 ARG "" "" "SOURCES;LIBRARIES")
  add_executable(fuzz-${name} ${source} ${ARG_SOURCES})
  target_link_libraries(fuzz-${name} PRIVATE ${ARG_LIBRARIES} CudaTidyLLVMHeaders LLVM)
endfunction()

add_fuzzer(baseline FuzzBaseline.cpp LIBRARIES CudaTidyReport)
add_fuzzer(chevrons FuzzChevrons.cpp LIBRARIES CudaTidyNvcc)
add_fuzzer(command FuzzCommand.cpp LIBRARIES CudaTidyNvcc)
add_fuzzer(facts FuzzFacts.cpp LIBRARIES CudaTidyAnalysis CudaTidyReport)
add_fuzzer(outcome FuzzOutcome.cpp LIBRARIES CudaTidyReport
  SOURCES "${root}/lib/Driver/Inputs.cpp" "${root}/lib/Driver/Outcome.cpp")
add_fuzzer(suppressions FuzzSuppressions.cpp LIBRARIES CudaTidyReport
  SOURCES "${root}/runtime-check/Session/Suppressions.cpp")
target_include_directories(fuzz-suppressions PRIVATE "${root}/runtime-check")
