add_library(CudaTidyLink STATIC
  Linker.cpp
  NameHints.cpp
  Program.cpp)
target_link_libraries(CudaTidyLink PUBLIC CudaTidyFacts CudaTidyCudaModel)
