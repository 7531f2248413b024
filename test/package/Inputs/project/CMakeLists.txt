cmake_minimum_required(VERSION 3.20)
set(CMAKE_CUDA_ARCHITECTURES 75)
project(Blur LANGUAGES CXX CUDA)
enable_testing()

add_library(filters STATIC src/filters.cu)
target_include_directories(filters PUBLIC include)
add_executable(blur src/main.cpp)
target_link_libraries(blur PRIVATE filters)
