// The driver's functions with the parameters that they had before CUDA 13.
#pragma once

#define __CUDA_TIDY_OLD __attribute__((overloadable)) CUresult
__CUDA_TIDY_OLD cuCtxCreate(CUcontext *, unsigned, CUdevice);
__CUDA_TIDY_OLD cuMemAdvise(CUdeviceptr, size_t, CUmem_advise, CUdevice);
__CUDA_TIDY_OLD cuMemPrefetchAsync(CUdeviceptr, size_t, CUdevice, CUstream);
__CUDA_TIDY_OLD cuGraphAddDependencies(CUgraph, const CUgraphNode *,
                                       const CUgraphNode *, size_t);
__CUDA_TIDY_OLD cuGraphRemoveDependencies(CUgraph, const CUgraphNode *,
                                          const CUgraphNode *, size_t);
__CUDA_TIDY_OLD cuGraphGetEdges(CUgraph, CUgraphNode *, CUgraphNode *,
                                size_t *);
#undef __CUDA_TIDY_OLD
