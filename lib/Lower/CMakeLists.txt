add_library(CudaTidyLower STATIC Lower.cpp)
target_link_libraries(CudaTidyLower PUBLIC CudaTidyFacts CudaTidyApi)
