add_library(CudaTidyEngine STATIC
  Branches.cpp
  Budget.cpp
  CallPolicy.cpp
  Calls.cpp
  Contexts.cpp
  CudaCall.cpp
  CudaState.cpp
  DeviceMemory.cpp
  Engine.cpp
  Formulas.cpp
  Globals.cpp
  Graphs.cpp
  Heap.cpp
  HostBuffers.cpp
  Interpreter.cpp
  KernelReach.cpp
  Launcher.cpp
  LoopRunner.cpp
  Modules.cpp
  Numbers.cpp
  Presumptions.cpp
  Rations.cpp

  Recorder.cpp
  Scheduler.cpp
  Steering.cpp
  Streams.cpp
  SyncModel.cpp
  Tables.cpp
  Teardown.cpp
  ThreadModel.cpp
  UnseenCaller.cpp)
target_link_libraries(CudaTidyEngine PUBLIC CudaTidyTrace CudaTidySummary)

# Linked statically, so that the programs need no Boost where they run.
set(Boost_USE_STATIC_LIBS ON)
find_package(Boost 1.71 REQUIRED CONFIG COMPONENTS context)
target_link_libraries(CudaTidyEngine PRIVATE Boost::context)
