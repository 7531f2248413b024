add_library(CudaTidyTrace STATIC
  Compare.cpp
  HappensBefore.cpp
  Printer.cpp)
target_link_libraries(CudaTidyTrace PUBLIC CudaTidyDomain CudaTidyLink)
