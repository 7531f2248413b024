add_executable(cuda-tidy-bench-scaling EXCLUDE_FROM_ALL Scaling.cpp)
target_link_libraries(cuda-tidy-bench-scaling PRIVATE
  CudaTidyLower CudaTidyAnalysis clang-cpp LLVM)
