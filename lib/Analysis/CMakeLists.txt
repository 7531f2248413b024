add_library(CudaTidyAnalysis STATIC
  Analysis.cpp
  Causes.cpp
  CheckOptions.cpp
  Digests.cpp
  Exports.cpp
  Library.cpp
  Likely.cpp
  Lives.cpp
  LocalRuns.cpp
  Roots.cpp
  RunMemo.cpp
  Runner.cpp
  SetUps.cpp
  Shift.cpp
  Survey.cpp
  UseTally.cpp)
target_link_libraries(CudaTidyAnalysis PUBLIC CudaTidyChecks)
