include(UnitTests)
add_subdirectory(unit)
include(fuzz/AddTests.cmake)

find_package(CUDAToolkit REQUIRED)
find_package(Python3 REQUIRED COMPONENTS Interpreter)
find_file(CUDA_TIDY_LIT NAMES lit.py lit llvm-lit REQUIRED
  HINTS "${LLVM_TOOLS_BINARY_DIR}" "${LLVM_INSTALL_PREFIX}/build/utils/lit"
  PATH_SUFFIXES bin)

configure_file(lit.site.cfg.py.in lit.site.cfg.py @ONLY)
configure_file(cuda-tidy-lit.in "${CMAKE_BINARY_DIR}/bin/cuda-tidy-lit" @ONLY
  FILE_PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE
                   WORLD_READ WORLD_EXECUTE)

add_test(NAME lit
  COMMAND "${CMAKE_BINARY_DIR}/bin/cuda-tidy-lit" -sv "${CMAKE_CURRENT_SOURCE_DIR}")
set_tests_properties(lit PROPERTIES LABELS lit TIMEOUT 3600)
