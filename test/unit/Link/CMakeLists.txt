cuda_tidy_add_unittest(LinkTests
  SOURCES LinkerTest.cpp
  LIBRARIES CudaTidyLink LowerSource)
