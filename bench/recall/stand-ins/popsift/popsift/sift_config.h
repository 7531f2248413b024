// Stands in for the configuration that PopSift's build writes.
#pragma once
#define POPSIFT_IS_DEFINED(Option) Option() == 1
#define POPSIFT_DISABLE_GRID_FILTER() 1
#define POPSIFT_HAVE_NORMF() 0
#define POPSIFT_HAVE_SHFL_DOWN_SYNC() 1
#define POPSIFT_USE_NVTX() 0
