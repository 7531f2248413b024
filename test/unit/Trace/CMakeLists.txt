cuda_tidy_add_unittest(TraceTests
  SOURCES OrderTest.cpp
  LIBRARIES CudaTidyTrace LLVM)
