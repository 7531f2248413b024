// Clang's wrapper includes this header to mend its declarations of threadIdx
// and blockDim. Ours need no mending, so cuRAND need not be installed.
#ifndef __CUDA_TIDY_IN_CLANG_WRAPPER__
#include_next <curand_mtgp32_kernel.h>
#endif
