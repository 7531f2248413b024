add_executable(cuda-tidy Console.cpp Main.cpp Options.cpp)
target_link_libraries(cuda-tidy PRIVATE CudaTidyDriver)
