cuda_tidy_add_unittest(EngineTests
  SOURCES HeapTest.cpp
  LIBRARIES CudaTidyEngine LLVM)
