add_library(CudaTidyFacts STATIC Printer.cpp Serialize.cpp Verify.cpp)
target_link_libraries(CudaTidyFacts PUBLIC CudaTidyReport CudaTidyLLVMHeaders)
