cuda_tidy_add_unittest(NvccTests
  SOURCES ChevronsTest.cpp TranslateTest.cpp
  LIBRARIES CudaTidyNvcc)
