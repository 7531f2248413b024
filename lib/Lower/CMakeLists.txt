add_library(CudaTidyLower STATIC
  ArchBlocks.cpp
  CallText.cpp
  CodeBuilder.cpp
  DeviceCode.cpp
  FixIts.cpp
  Lower.cpp
  LowerCall.cpp
  LowerExpr.cpp
  LowerFunction.cpp
  LowerObject.cpp
  LowerOpenMP.cpp
  LowerStmt.cpp
  MemorySpace.cpp
  ModelCallables.cpp
  ModelContainers.cpp
  ModelCuda.cpp
  ModelPointers.cpp
  ModelSync.cpp
  ModelThreads.cpp
  Models.cpp
  Overloads.cpp
  Queries.cpp
  Tokens.cpp
  UnitBuilder.cpp)
target_link_libraries(CudaTidyLower PUBLIC CudaTidyFacts CudaTidyApi)
target_precompile_headers(CudaTidyLower PRIVATE ClangAST.h)
