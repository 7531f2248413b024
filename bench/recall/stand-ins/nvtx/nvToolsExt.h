// Stands in for the header that CUDA 13 has moved.
#include <nvtx3/nvToolsExt.h>
