add_library(CudaTidyApi STATIC Api.cpp)
target_include_directories(CudaTidyApi PUBLIC ..)
