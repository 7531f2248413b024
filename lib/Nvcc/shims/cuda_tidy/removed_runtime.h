//===- removed_runtime.h - What CUDA 12 and 13 removed --------------------===//
//
// Old code is checked with today's toolkit. A project that has its own use for
// one of these names defines __CUDA_TIDY_NO_REMOVED_API__.
//
//===----------------------------------------------------------------------===//

#if !defined(__CUDA_TIDY_REMOVED_RUNTIME_H__) &&                               \
    !defined(__CUDA_TIDY_NO_REMOVED_API__)
#define __CUDA_TIDY_REMOVED_RUNTIME_H__

#ifdef __cplusplus
#define __CUDA_TIDY_DEFAULT(Value) = Value
extern "C" {
#else
#define __CUDA_TIDY_DEFAULT(Value)
#endif

#if CUDART_VERSION >= 13000
cudaError_t cudaThreadExit(void);
cudaError_t cudaThreadSynchronize(void);
cudaError_t cudaThreadSetLimit(enum cudaLimit, size_t);
cudaError_t cudaThreadGetLimit(size_t *, enum cudaLimit);
cudaError_t cudaThreadSetCacheConfig(enum cudaFuncCache);
cudaError_t cudaThreadGetCacheConfig(enum cudaFuncCache *);
#endif

#if CUDART_VERSION >= 12000
struct textureReference {
  int normalized;
  enum cudaTextureFilterMode filterMode;
  enum cudaTextureAddressMode addressMode[3];
  struct cudaChannelFormatDesc channelDesc;
  int sRGB;
  unsigned maxAnisotropy;
  enum cudaTextureFilterMode mipmapFilterMode;
  float mipmapLevelBias, minMipmapLevelClamp, maxMipmapLevelClamp;
  int disableTrilinearOptimization;
};

struct surfaceReference {
  struct cudaChannelFormatDesc channelDesc;
};

cudaError_t cudaBindTexture(size_t *, const struct textureReference *,
                            const void *, const struct cudaChannelFormatDesc *,
                            size_t __CUDA_TIDY_DEFAULT(~0U));
cudaError_t cudaBindTexture2D(size_t *, const struct textureReference *,
                              const void *,
                              const struct cudaChannelFormatDesc *, size_t,
                              size_t, size_t);
cudaError_t cudaBindTextureToArray(const struct textureReference *,
                                   cudaArray_const_t,
                                   const struct cudaChannelFormatDesc *);
cudaError_t
cudaBindTextureToMipmappedArray(const struct textureReference *,
                                cudaMipmappedArray_const_t,
                                const struct cudaChannelFormatDesc *);
cudaError_t cudaUnbindTexture(const struct textureReference *);
cudaError_t cudaGetTextureAlignmentOffset(size_t *,
                                          const struct textureReference *);
cudaError_t cudaGetTextureReference(const struct textureReference **,
                                    const void *);
cudaError_t cudaBindSurfaceToArray(const struct surfaceReference *,
                                   cudaArray_const_t,
                                   const struct cudaChannelFormatDesc *);
cudaError_t cudaGetSurfaceReference(const struct surfaceReference **,
                                    const void *);
#endif

#ifdef __cplusplus
} // extern "C"
#endif

// These have other parameters now.
#if CUDART_VERSION >= 13000
#define __CUDA_TIDY_OLD __attribute__((overloadable)) cudaError_t
__CUDA_TIDY_OLD cudaMemAdvise(const void *, size_t, enum cudaMemoryAdvise, int);
__CUDA_TIDY_OLD cudaMemPrefetchAsync(const void *, size_t, int,
                                     cudaStream_t __CUDA_TIDY_DEFAULT(0));
__CUDA_TIDY_OLD cudaGraphAddDependencies(cudaGraph_t, const cudaGraphNode_t *,
                                         const cudaGraphNode_t *, size_t);
__CUDA_TIDY_OLD cudaGraphRemoveDependencies(cudaGraph_t,
                                            const cudaGraphNode_t *,
                                            const cudaGraphNode_t *, size_t);
__CUDA_TIDY_OLD cudaGraphAddNode(cudaGraphNode_t *, cudaGraph_t,
                                 const cudaGraphNode_t *, size_t,
                                 struct cudaGraphNodeParams *);
__CUDA_TIDY_OLD cudaGraphGetEdges(cudaGraph_t, cudaGraphNode_t *,
                                  cudaGraphNode_t *, size_t *);
__CUDA_TIDY_OLD cudaGraphNodeGetDependencies(cudaGraphNode_t, cudaGraphNode_t *,
                                             size_t *);
__CUDA_TIDY_OLD cudaGraphNodeGetDependentNodes(cudaGraphNode_t,
                                               cudaGraphNode_t *, size_t *);
__CUDA_TIDY_OLD cudaStreamGetCaptureInfo(cudaStream_t,
                                         enum cudaStreamCaptureStatus *,
                                         unsigned long long *, cudaGraph_t *,
                                         const cudaGraphNode_t **, size_t *);
__CUDA_TIDY_OLD
cudaStreamUpdateCaptureDependencies(cudaStream_t, cudaGraphNode_t *, size_t,
                                    unsigned __CUDA_TIDY_DEFAULT(0));
#undef __CUDA_TIDY_OLD
#endif
#undef __CUDA_TIDY_DEFAULT

#if defined(__CUDA__) && CUDART_VERSION >= 12000
#include <cuda_tidy/removed_textures.h>
#endif

#endif // __CUDA_TIDY_REMOVED_RUNTIME_H__
