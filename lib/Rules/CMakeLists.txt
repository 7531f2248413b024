add_library(CudaTidyRules STATIC Rule.cpp)
target_include_directories(CudaTidyRules PUBLIC ..)
