add_library(CudaTidyFacts STATIC Serialize.cpp Verify.cpp)
target_link_libraries(CudaTidyFacts PUBLIC CudaTidyReport CudaTidyLLVMHeaders)
