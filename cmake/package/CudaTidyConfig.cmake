# find_package(CudaTidy [COMPONENTS tool runtime]). See docs/cmake.md.
#
# Each component installs a copy of this file, so that either works alone. Every
# copy offers all that its prefix holds.

if(CMAKE_VERSION VERSION_LESS 3.20)
  set(CudaTidy_NOT_FOUND_MESSAGE "CudaTidy needs CMake 3.20 or newer.")
  set(CudaTidy_FOUND FALSE)
  return()
endif()

cmake_policy(PUSH)
cmake_policy(VERSION 3.20...3.25)

function(_cuda_tidy_import_targets)
  # The real path, because /lib is often a link to /usr/lib.
  file(REAL_PATH "${CMAKE_CURRENT_FUNCTION_LIST_DIR}" here)
  get_filename_component(prefix "${here}/../../.." ABSOLUTE)

  foreach(program cuda-tidy cuda-tidy-run)
    if(EXISTS "${prefix}/bin/${program}" AND NOT TARGET CudaTidy::${program})
      add_executable(CudaTidy::${program} IMPORTED)
      set_target_properties(CudaTidy::${program} PROPERTIES
        IMPORTED_LOCATION "${prefix}/bin/${program}")
    endif()
  endforeach()

  if(TARGET CudaTidy::cuda-tidy-run AND NOT TARGET CudaTidy::runtime)
    add_library(CudaTidy::runtime SHARED IMPORTED)
    set_target_properties(CudaTidy::runtime PROPERTIES
      IMPORTED_LOCATION "${prefix}/lib/libcudatidy_rt.so"
      INTERFACE_INCLUDE_DIRECTORIES "${prefix}/include"
      # A program need not call the library to be checked by it.
      INTERFACE_LINK_OPTIONS "$<HOST_LINK:LINKER:--no-as-needed>")
  endif()
endfunction()

_cuda_tidy_import_targets()
include("${CMAKE_CURRENT_LIST_DIR}/CudaTidyFunctions.cmake")

set(CudaTidy_tool_FOUND FALSE)
set(CudaTidy_runtime_FOUND FALSE)
if(TARGET CudaTidy::cuda-tidy)
  set(CudaTidy_tool_FOUND TRUE)
endif()
if(TARGET CudaTidy::runtime)
  set(CudaTidy_runtime_FOUND TRUE)
endif()
foreach(_cuda_tidy_component IN LISTS CudaTidy_FIND_COMPONENTS)
  if(CudaTidy_FIND_REQUIRED_${_cuda_tidy_component}
      AND NOT CudaTidy_${_cuda_tidy_component}_FOUND)
    set(CudaTidy_NOT_FOUND_MESSAGE
      "The component '${_cuda_tidy_component}' is not installed.")
    set(CudaTidy_FOUND FALSE)
  endif()
endforeach()
unset(_cuda_tidy_component)

cmake_policy(POP)
