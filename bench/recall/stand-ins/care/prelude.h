// Empties a macro that expands to a #pragma, which only nvcc accepts, and adds
// what CUB 3 removed.
#include <hpc_helpers.cuh>
#undef HD_WARNING_DISABLE
#define HD_WARNING_DISABLE

#ifdef __CUDACC__
#include <thrust/iterator/counting_iterator.h>
#include <thrust/iterator/transform_iterator.h>
namespace cub {
template <class T> using CountingInputIterator = thrust::counting_iterator<T>;
template <class T, class Function, class Iterator>
using TransformInputIterator =
    thrust::transform_iterator<Function, Iterator, T, T>;
} // namespace cub
#endif
