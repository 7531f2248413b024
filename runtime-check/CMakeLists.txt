cmake_minimum_required(VERSION 3.22)

# This folder also builds alone, with no LLVM: cmake -S runtime-check -B build
if(CMAKE_SOURCE_DIR STREQUAL CMAKE_CURRENT_SOURCE_DIR)
  file(STRINGS ../CMakeLists.txt top REGEX "^project")
  string(REGEX MATCH "[0-9]+\\.[0-9]+\\.[0-9]+" version "${top}")
  project(CudaTidyRuntime VERSION ${version} LANGUAGES C CXX)
  list(APPEND CMAKE_MODULE_PATH "${CMAKE_CURRENT_SOURCE_DIR}/../cmake")
  include(ProjectSettings)
  add_subdirectory(../lib/Report lib/Report)
  add_subdirectory(../lib/CudaModel lib/CudaModel)
  option(BUILD_TESTING "Build the tests" ON)
  enable_testing()
endif()

find_package(CLI11 2.1 REQUIRED)
find_package(CUDAToolkit 12.4 REQUIRED)
find_package(nlohmann_json 3.9 REQUIRED)
find_package(Threads REQUIRED)

set(CMAKE_CXX_VISIBILITY_PRESET hidden)

# Listed apart because the tests build them again under ThreadSanitizer.
set(core_sources
  Core/Checker.cpp
  Core/DeviceOrder.cpp
  Core/DiagnoseCalls.cpp
  Core/DiagnoseUses.cpp
  Core/Fault.cpp
  Core/History.cpp
  Core/HostOrder.cpp
  Core/Memory.cpp)
list(TRANSFORM core_sources PREPEND "${CMAKE_CURRENT_SOURCE_DIR}/")

# Everything that needs no CUDA header.
add_library(CudaTidyRuntimeCore STATIC
  ${core_sources}
  Binary/Cubin.cpp
  Binary/Elf.cpp
  Binary/Footprint.cpp
  Binary/HostBinary.cpp
  Binary/Sass.cpp
  Core/Trace.cpp
  Session/Journal.cpp
  Session/Options.cpp
  Session/Suppressions.cpp
  Session/Triage.cpp)
target_include_directories(CudaTidyRuntimeCore PUBLIC .)
target_link_libraries(CudaTidyRuntimeCore
  PUBLIC CudaTidyCudaModel CudaTidyReport
  PRIVATE CLI11::CLI11 nlohmann_json::nlohmann_json ${CMAKE_DL_LIBS})

# GCC ships libbacktrace, built so that it can go into a shared library.
execute_process(COMMAND gcc -print-file-name=
  OUTPUT_VARIABLE gcc_dir OUTPUT_STRIP_TRAILING_WHITESPACE)
find_library(CUDA_TIDY_BACKTRACE libbacktrace.a HINTS "${gcc_dir}" REQUIRED)
find_file(CUDA_TIDY_BACKTRACE_HEADER backtrace.h HINTS "${gcc_dir}/include" REQUIRED)
# Its folder also holds GCC's own headers, which other compilers must not see.
configure_file("${CUDA_TIDY_BACKTRACE_HEADER}" system/backtrace.h COPYONLY)

find_path(CUDA_TIDY_CUPTI_INCLUDE_DIR cupti.h REQUIRED
  HINTS ${CUDAToolkit_INCLUDE_DIRS} "${CUDAToolkit_BIN_DIR}/../extras/CUPTI/include")
execute_process(
  COMMAND "${CMAKE_COMMAND}" "-DINCLUDE_DIR=${CUDA_TIDY_CUPTI_INCLUDE_DIR}"
          "-DOUTPUT=${CMAKE_CURRENT_BINARY_DIR}/Signatures.new"
          -P "${CMAKE_CURRENT_SOURCE_DIR}/Cupti/ListArguments.cmake"
  COMMAND_ERROR_IS_FATAL ANY)
configure_file("${CMAKE_CURRENT_BINARY_DIR}/Signatures.new" system/Signatures.inc COPYONLY)

add_library(CudaTidyCuptiHeaders INTERFACE)
target_include_directories(CudaTidyCuptiHeaders SYSTEM INTERFACE
  ${CUDAToolkit_INCLUDE_DIRS} "${CUDA_TIDY_CUPTI_INCLUDE_DIR}")

# It goes into other people's processes, so it needs only the C library and
# libgcc_s, and exports only what Exports.map lists.
add_library(cudatidy_rt SHARED
  Agent/Allocator.cpp
  Agent/Objects.cpp
  Agent/OpenMP.cpp
  Agent/Process.cpp
  Agent/Pthreads.cpp
  Agent/PublicApi.cpp
  Agent/Reporter.cpp
  Agent/Stacks.cpp
  Cupti/Attach.cpp
  Cupti/Call.cpp
  Cupti/Copies.cpp
  Cupti/DeviceCode.cpp
  Cupti/Graphs.cpp
  Cupti/Launches.cpp
  Cupti/Symbols.cpp
  Cupti/Translate.cpp)
target_include_directories(cudatidy_rt PUBLIC
  "$<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>"
  "$<INSTALL_INTERFACE:include>")
target_include_directories(cudatidy_rt SYSTEM PRIVATE "${CMAKE_CURRENT_BINARY_DIR}/system")
target_link_libraries(cudatidy_rt PRIVATE
  CudaTidyRuntimeCore CudaTidyCuptiHeaders "${CUDA_TIDY_BACKTRACE}" Threads::Threads)
target_compile_options(cudatidy_rt PRIVATE -fno-plt)
target_link_options(cudatidy_rt
  PRIVATE -static-libstdc++ LINKER:-z,defs,-z,nodelete,-z,now,--gc-sections
          "LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/Agent/Exports.map"
  INTERFACE LINKER:--no-as-needed)

add_executable(cuda-tidy-run Launcher/Main.cpp)
target_link_libraries(cuda-tidy-run PRIVATE CudaTidyRuntimeCore)
target_link_options(cuda-tidy-run PRIVATE -static-libstdc++ -static-libgcc)
target_compile_definitions(cuda-tidy-run PRIVATE
  CUDA_TIDY_LIBRARY="../lib/$<TARGET_FILE_NAME:cudatidy_rt>")
add_dependencies(cuda-tidy-run cudatidy_rt)

if(BUILD_TESTING)
  add_subdirectory(test)
endif()

if(CMAKE_SOURCE_DIR STREQUAL CMAKE_CURRENT_SOURCE_DIR)
  include(Install)
endif()
