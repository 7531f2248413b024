find_package(nlohmann_json REQUIRED)
cuda_tidy_add_unittest(ReportTests
  SOURCES BaselineTest.cpp CoverageTest.cpp ReportTest.cpp
  LIBRARIES CudaTidyReport nlohmann_json::nlohmann_json)
