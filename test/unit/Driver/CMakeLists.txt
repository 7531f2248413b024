cuda_tidy_add_unittest(DriverTests
  SOURCES CacheTest.cpp FixesTest.cpp WorkersTest.cpp
  LIBRARIES CudaTidyDriver)
