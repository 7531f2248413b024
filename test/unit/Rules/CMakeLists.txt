find_package(nlohmann_json REQUIRED)
cuda_tidy_add_unittest(RulesTests
  SOURCES BaselineTest.cpp ReportTest.cpp
  LIBRARIES CudaTidyRules nlohmann_json::nlohmann_json)
