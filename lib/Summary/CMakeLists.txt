add_library(CudaTidySummary STATIC
  Effects.cpp

  Footprints.cpp
  Hazards.cpp
  Kernels.cpp
  OwnCode.cpp
  PageLocked.cpp
  Regions.cpp
  Rivals.cpp
  Route.cpp
  Uses.cpp)
target_link_libraries(CudaTidySummary PUBLIC CudaTidyLink)
