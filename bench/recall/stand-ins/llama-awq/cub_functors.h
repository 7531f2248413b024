// Stands in for the functors of CUB that CUDA 13 has removed.
#pragma once
#include <cub/cub.cuh>
#if CUB_VERSION >= 300000
CUB_NAMESPACE_BEGIN
using Max = ::cuda::maximum<>;
using Min = ::cuda::minimum<>;
CUB_NAMESPACE_END
#endif
