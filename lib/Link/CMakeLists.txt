add_library(CudaTidyLink STATIC
  Linker.cpp
  Program.cpp
  UnseenCode.cpp)
target_link_libraries(CudaTidyLink PUBLIC CudaTidyFacts CudaTidyCudaModel)
