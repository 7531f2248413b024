add_library(cudatidy_rt SHARED x.cpp)
