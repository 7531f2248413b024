add_library(CudaTidySummary STATIC
  Effects.cpp
  Footprints.cpp
  Hazards.cpp
  Kernels.cpp
  Locks.cpp
  OwnCode.cpp
  PageLocked.cpp
  Regions.cpp
  Rivals.cpp
  Route.cpp
  Text/Conditions.cpp
  Text/Habits.cpp
  Text/Lapses.cpp
  Text/LooseThreads.cpp
  Text/Reading.cpp
  Text/Sightings.cpp
  Text/Signals.cpp
  Text/Terms.cpp
  Text/Unguarded.cpp
  Text/Uploads.cpp
  Text/Work.cpp
  Uses.cpp)
target_link_libraries(CudaTidySummary PUBLIC CudaTidyLink)
