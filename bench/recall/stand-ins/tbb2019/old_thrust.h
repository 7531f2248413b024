// Includes what older versions of Thrust brought in with their other headers.
#ifdef __CUDACC__
#include <thrust/execution_policy.h>
#include <thrust/sort.h>
#endif
