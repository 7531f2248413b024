# Clang's headers are slow to compile, so only this file includes them.
add_library(LowerSource STATIC LowerSource.cpp)
target_compile_options(LowerSource PRIVATE -O0)
target_include_directories(LowerSource PUBLIC .)
target_link_libraries(LowerSource PUBLIC CudaTidyLower clang-cpp LLVM)

cuda_tidy_add_unittest(LowerTests
  SOURCES LowerTest.cpp SimplifyTest.cpp
  LIBRARIES LowerSource)
