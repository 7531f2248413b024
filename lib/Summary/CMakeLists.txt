add_library(CudaTidySummary STATIC
  Effects.cpp
  Footprints.cpp
  Regions.cpp
  Uses.cpp
  Weights.cpp)
target_link_libraries(CudaTidySummary PUBLIC CudaTidyLink)
