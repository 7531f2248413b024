cmake_minimum_required(VERSION 3.22)
project(Blur LANGUAGES CXX CUDA)

find_package(Threads REQUIRED)
add_executable(blur main.cpp blur.cu)
target_link_libraries(blur PRIVATE Threads::Threads)
