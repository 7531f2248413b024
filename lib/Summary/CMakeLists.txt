add_library(CudaTidySummary STATIC
  Effects.cpp
  Uses.cpp)
target_link_libraries(CudaTidySummary PUBLIC CudaTidyLink)
