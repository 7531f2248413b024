add_library(CudaTidySummary STATIC
  Effects.cpp
  Footprints.cpp
  Hazards.cpp
  Kernels.cpp
  Lapses.cpp
  Locks.cpp
  LooseThreads.cpp
  OwnCode.cpp
  PageLocked.cpp
  Pools.cpp
  Reading.cpp
  Regions.cpp
  Rivals.cpp
  Route.cpp
  Sightings.cpp
  Signals.cpp
  Terms.cpp
  Uses.cpp)
target_link_libraries(CudaTidySummary PUBLIC CudaTidyLink)
