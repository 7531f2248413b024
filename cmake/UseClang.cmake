# Finds LLVM and Clang, and defines CudaTidyLLVMHeaders. That target links
# nothing, because the plugin takes LLVM's code from the clang-tidy that loads it.
include_guard()

set(CUDA_TIDY_LLVM_VERSION 22 CACHE STRING "Major version of LLVM to build against")
find_package(Clang REQUIRED CONFIG
  HINTS "/usr/lib/llvm-${CUDA_TIDY_LLVM_VERSION}/lib/cmake/clang")
message(STATUS "Using LLVM ${LLVM_PACKAGE_VERSION} in ${LLVM_INSTALL_PREFIX}")

add_library(CudaTidyLLVMHeaders INTERFACE)
target_include_directories(CudaTidyLLVMHeaders SYSTEM INTERFACE
  ${LLVM_INCLUDE_DIRS} ${CLANG_INCLUDE_DIRS})
if(NOT LLVM_ENABLE_RTTI)
  target_compile_options(CudaTidyLLVMHeaders INTERFACE -fno-rtti)
endif()
