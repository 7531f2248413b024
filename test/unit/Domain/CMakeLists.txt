cuda_tidy_add_unittest(DomainTests
  SOURCES DomainTest.cpp
  LIBRARIES CudaTidyDomain LLVM)
