add_library(CudaTidyDomain STATIC
  Contents.cpp
  Path.cpp
  Value.cpp)
target_link_libraries(CudaTidyDomain PUBLIC CudaTidyFacts)
