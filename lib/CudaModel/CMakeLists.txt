add_library(CudaTidyCudaModel STATIC Api.cpp)
target_include_directories(CudaTidyCudaModel PUBLIC ..)
