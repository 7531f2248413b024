# What the scripts that cuda_tidy_check() generates call at build time.
cmake_policy(VERSION 3.20...3.25)

# Adds a target's C, C++ and CUDA sources to the list "files". As in CMake, a
# relative path is tried in the source folder, then in the build folder.
function(add_sources source_dir binary_dir sources)
  list(FILTER sources INCLUDE REGEX "\\.(c|C|cc|cpp|CPP|cxx|c\\+\\+|cu)$")
  foreach(source IN LISTS sources)
    get_filename_component(path "${source}" ABSOLUTE BASE_DIR "${source_dir}")
    if(NOT EXISTS "${path}")
      get_filename_component(path "${source}" ABSOLUTE BASE_DIR "${binary_dir}")
    endif()
    list(APPEND files "${path}")
  endforeach()
  set(files "${files}" PARENT_SCOPE)
endfunction()

function(check program build_dir options)
  if(NOT files)
    message(FATAL_ERROR "cuda_tidy_check: the target has no C, C++ or CUDA source.")
  endif()
  execute_process(COMMAND "${program}" -p "${build_dir}" ${options} ${files}
    RESULT_VARIABLE status)
  if(NOT status EQUAL 0)
    message(FATAL_ERROR "cuda-tidy failed: ${status}")
  endif()
endfunction()
