// Stands in for what CMake generates.
#define NVBENCH_GIT_BRANCH "main"
#define NVBENCH_GIT_SHA1 "0"
#define NVBENCH_GIT_VERSION "0"
