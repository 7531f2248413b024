add_library(CudaTidyAnalysis STATIC
  AddressRule.cpp
  Analysis.cpp
  BoundsRule.cpp
  CheckOptions.cpp
  Contents.cpp
  ContextPointerRule.cpp
  Fiber.cpp
  InstanceRule.cpp
  Linker.cpp
  MachineCalls.cpp
  MachineContexts.cpp
  MachineControl.cpp
  MachineCuda.cpp
  MachineLaunch.cpp
  MachineLoops.cpp
  MachineMemory.cpp
  MachineMerge.cpp
  MachineRoots.cpp
  MachineSync.cpp
  MachineThreads.cpp
  NameHints.cpp
  Ordering.cpp
  Path.cpp
  Program.cpp
  RaceRule.cpp
  Reporter.cpp
  SharedPointerRule.cpp
  Story.cpp
  Summaries.cpp
  SymbolRules.cpp
  Trace.cpp
  TraceRules.cpp
  UnitInstanceRule.cpp
  Value.cpp
  ValueRules.cpp)
target_link_libraries(CudaTidyAnalysis PUBLIC CudaTidyFacts CudaTidyCudaModel)
# GCC would otherwise inline no exported function into position-independent code.
target_compile_options(CudaTidyAnalysis PRIVATE -fno-semantic-interposition)
