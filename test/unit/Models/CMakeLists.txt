cuda_tidy_add_unittest(ModelsTests
  SOURCES ModelSetTest.cpp
  LIBRARIES CudaTidyModels LLVM)
