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
  Core/AccessRules.cpp
  Core/Backlog.cpp
  Core/Branches.cpp
  Core/Checker.cpp
  Core/DeviceOrder.cpp
  Core/DiagnoseCalls.cpp
  Core/DiagnoseUses.cpp
  Core/Fault.cpp
  Core/Gaps.cpp
  Core/Handles.cpp
  Core/History.cpp
  Core/HostBuffers.cpp
  Core/HostOrder.cpp
  Core/Instances.cpp
  Core/Memory.cpp
  Core/StreamRaces.cpp)
list(TRANSFORM core_sources PREPEND "${CMAKE_CURRENT_SOURCE_DIR}/")

# Everything that needs no CUDA header.
add_library(CudaTidyRuntimeCore STATIC
  ${core_sources}
  Binary/Cubin.cpp
  Binary/Elf.cpp
  Binary/Footprint.cpp
  Binary/HostBinary.cpp
  Binary/Sass.cpp
  Binary/Switches.cpp
  Binary/TensorMap.cpp
  Core/Trace.cpp
  Measure/Planner.cpp
  Measure/Ring.cpp
  Session/Frames.cpp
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
          -P "${CMAKE_CURRENT_SOURCE_DIR}/Adapter/ListArguments.cmake"
  COMMAND_ERROR_IS_FATAL ANY)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS Adapter/ListArguments.cmake)
configure_file("${CMAKE_CURRENT_BINARY_DIR}/Signatures.new" system/Signatures.inc COPYONLY)

add_library(CudaTidyCuptiHeaders INTERFACE)
target_include_directories(CudaTidyCuptiHeaders SYSTEM INTERFACE
  ${CUDAToolkit_INCLUDE_DIRS} "${CUDA_TIDY_CUPTI_INCLUDE_DIR}")

# The Sanitizer API takes patches only as machine code, for each family of GPUs.
execute_process(COMMAND "${CUDAToolkit_NVCC_EXECUTABLE}" --list-gpu-code
  OUTPUT_VARIABLE gpus COMMAND_ERROR_IS_FATAL ANY)
string(REGEX MATCHALL "sm_([7-9]|1[0-9])[0-9]" gpus "${gpus}")
list(TRANSFORM gpus REPLACE "sm_(.+)" "-gencode=arch=compute_\\1,code=sm_\\1")
set(patches "${CMAKE_CURRENT_BINARY_DIR}/Patches.fatbin")
add_custom_command(OUTPUT "${patches}"
  COMMAND "${CUDAToolkit_NVCC_EXECUTABLE}" -std=c++17 --fatbin --compile-as-tools-patch
          -Wno-deprecated-gpu-targets ${gpus} "${CMAKE_CURRENT_SOURCE_DIR}/Measure/Patches.cu"
          -o "${patches}"
  DEPENDS Measure/Patches.cu Measure/Log.h VERBATIM)
set_source_files_properties(Adapter/Patches.cpp PROPERTIES
  OBJECT_DEPENDS "${patches}" COMPILE_DEFINITIONS "CUDA_TIDY_PATCHES=\"${patches}\"")

# The launcher finds the pytest plugin beside the library.
file(GLOB_RECURSE plugin RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}/python"
  python/*.py python/*.txt python/METADATA)
foreach(file IN LISTS plugin)
  configure_file(python/${file} "${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/cuda-tidy-python/${file}" COPYONLY)
endforeach()

# It goes into other people's processes, so it needs only the C library and
# libgcc_s, and exports only its interposers and its C interface.
add_library(cudatidy_rt SHARED
  Adapter/ApiCall.cpp
  Adapter/Attach.cpp
  Adapter/Call.cpp
  Adapter/Callbacks.cpp
  Adapter/Copies.cpp
  Adapter/CuptiSource.cpp
  Adapter/DeviceCode.cpp
  Adapter/FftPlans.cpp
  Adapter/Graphs.cpp
  Adapter/Handles.cpp
  Adapter/HostBuffers.cpp
  Adapter/Launches.cpp
  Adapter/Patches.cpp
  Adapter/Profilers.cpp
  Adapter/Recorder.cpp
  Adapter/SanitizerSource.cpp
  Adapter/Signals.cpp
  Adapter/Spaces.cpp
  Adapter/Symbols.cpp
  Adapter/Translate.cpp
  Agent/Allocator.cpp
  Agent/Crashes.cpp
  Agent/Exits.cpp
  Agent/Frees.cpp
  Agent/Interpose.cpp
  Agent/Objects.cpp
  Agent/OpenMP.cpp
  Agent/Process.cpp
  Agent/Pthreads.cpp
  Agent/PublicApi.cpp
  Agent/Python.cpp
  Agent/Reporter.cpp
  Agent/Sleeps.cpp
  Agent/Stacks.cpp
  Agent/Teardown.cpp
  Virtual/Calls.cpp
  Virtual/Devices.cpp
  Virtual/Emulate.cpp)
target_include_directories(cudatidy_rt PUBLIC
  "$<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>"
  "$<INSTALL_INTERFACE:include>")
target_include_directories(cudatidy_rt SYSTEM PRIVATE "${CMAKE_CURRENT_BINARY_DIR}/system")
target_link_libraries(cudatidy_rt PRIVATE
  CudaTidyRuntimeCore CudaTidyCuptiHeaders "${CUDA_TIDY_BACKTRACE}" Threads::Threads)
# The other models find a thread's variables by a call that may allocate.
target_compile_options(cudatidy_rt PRIVATE -fno-plt -ftls-model=initial-exec)
target_link_options(cudatidy_rt
  PRIVATE -static-libstdc++ LINKER:-z,defs,-z,nodelete,-z,now,--gc-sections
          LINKER:--exclude-libs,ALL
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
