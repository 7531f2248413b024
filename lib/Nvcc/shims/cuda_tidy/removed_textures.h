//===- removed_textures.h - Texture and surface references in C++ ---------===//

#ifndef __CUDA_TIDY_REMOVED_TEXTURES_H__
#define __CUDA_TIDY_REMOVED_TEXTURES_H__

// The attributes let device code name variables of these types.
template <class _Tp, int _Dim = cudaTextureType1D,
          cudaTextureReadMode _Mode = cudaReadModeElementType>
struct __attribute__((device_builtin_texture_type)) texture : textureReference {
  texture(int = 0, cudaTextureFilterMode = cudaFilterModePoint,
          cudaTextureAddressMode = cudaAddressModeClamp);
  texture(int, cudaTextureFilterMode, cudaTextureAddressMode,
          cudaChannelFormatDesc);
};

template <class _Tp, int _Dim = 1>
struct __attribute__((device_builtin_surface_type)) surface : surfaceReference {
  surface();
  surface(cudaChannelFormatDesc);
};

#define __CUDA_TIDY_ON_TEXTURE                                                 \
  template <class _Tp, int _Dim, cudaTextureReadMode _Mode>
#define __CUDA_TIDY_TEXTURE const texture<_Tp, _Dim, _Mode> &

__CUDA_TIDY_ON_TEXTURE cudaError_t cudaBindTexture(size_t *,
                                                   __CUDA_TIDY_TEXTURE,
                                                   const void *, size_t = ~0U);
__CUDA_TIDY_ON_TEXTURE cudaError_t
cudaBindTexture(size_t *, __CUDA_TIDY_TEXTURE, const void *,
                const cudaChannelFormatDesc &, size_t = ~0U);
__CUDA_TIDY_ON_TEXTURE cudaError_t cudaBindTexture2D(size_t *,
                                                     __CUDA_TIDY_TEXTURE,
                                                     const void *, size_t,
                                                     size_t, size_t);
__CUDA_TIDY_ON_TEXTURE cudaError_t
cudaBindTexture2D(size_t *, __CUDA_TIDY_TEXTURE, const void *,
                  const cudaChannelFormatDesc &, size_t, size_t, size_t);
__CUDA_TIDY_ON_TEXTURE cudaError_t cudaBindTextureToArray(__CUDA_TIDY_TEXTURE,
                                                          cudaArray_const_t);
__CUDA_TIDY_ON_TEXTURE cudaError_t cudaBindTextureToArray(
    __CUDA_TIDY_TEXTURE, cudaArray_const_t, const cudaChannelFormatDesc &);
__CUDA_TIDY_ON_TEXTURE
cudaError_t cudaBindTextureToMipmappedArray(__CUDA_TIDY_TEXTURE,
                                            cudaMipmappedArray_const_t);
__CUDA_TIDY_ON_TEXTURE cudaError_t
cudaBindTextureToMipmappedArray(__CUDA_TIDY_TEXTURE, cudaMipmappedArray_const_t,
                                const cudaChannelFormatDesc &);
__CUDA_TIDY_ON_TEXTURE cudaError_t cudaUnbindTexture(__CUDA_TIDY_TEXTURE);
__CUDA_TIDY_ON_TEXTURE cudaError_t
cudaGetTextureAlignmentOffset(size_t *, __CUDA_TIDY_TEXTURE);

template <class _Tp, int _Dim>
cudaError_t cudaBindSurfaceToArray(const surface<_Tp, _Dim> &,
                                   cudaArray_const_t);
template <class _Tp, int _Dim>
cudaError_t cudaBindSurfaceToArray(const surface<_Tp, _Dim> &,
                                   cudaArray_const_t,
                                   const cudaChannelFormatDesc &);

// What a fetch returns: the element, or as many floats if it is normalised.
template <class _Tp, cudaTextureReadMode _Mode> struct __cuda_tidy_texel {
  typedef _Tp __type;
};
template <class _Tp>
struct __cuda_tidy_texel<_Tp, cudaReadModeNormalizedFloat> {
  typedef float __type;
};
#define __CUDA_TIDY_NORMALISED(Element, Count)                                 \
  template <>                                                                  \
  struct __cuda_tidy_texel<Element##Count, cudaReadModeNormalizedFloat> {      \
    typedef float##Count __type;                                               \
  }
#define __CUDA_TIDY_NORMALISED_VECTORS(Element)                                \
  __CUDA_TIDY_NORMALISED(Element, 1);                                          \
  __CUDA_TIDY_NORMALISED(Element, 2);                                          \
  __CUDA_TIDY_NORMALISED(Element, 4)
__CUDA_TIDY_NORMALISED_VECTORS(char);
__CUDA_TIDY_NORMALISED_VECTORS(uchar);
__CUDA_TIDY_NORMALISED_VECTORS(short);
__CUDA_TIDY_NORMALISED_VECTORS(ushort);

#define __CUDA_TIDY_FETCH(Name, ...)                                           \
  __CUDA_TIDY_ON_TEXTURE __device__                                            \
      typename __cuda_tidy_texel<_Tp, _Mode>::__type                           \
      Name(__CUDA_TIDY_TEXTURE, __VA_ARGS__)
#define __CUDA_TIDY_FETCHES(Name, Gradient, ...)                               \
  __CUDA_TIDY_FETCH(Name, __VA_ARGS__);                                        \
  __CUDA_TIDY_FETCH(Name##Lod, __VA_ARGS__, float);                            \
  __CUDA_TIDY_FETCH(Name##Grad, __VA_ARGS__, Gradient, Gradient)
__CUDA_TIDY_FETCH(tex1Dfetch, int);
__CUDA_TIDY_FETCHES(tex1D, float, float);
__CUDA_TIDY_FETCHES(tex2D, float2, float, float);
__CUDA_TIDY_FETCHES(tex3D, float4, float, float, float);
__CUDA_TIDY_FETCHES(tex1DLayered, float, float, int);
__CUDA_TIDY_FETCHES(tex2DLayered, float2, float, float, int);
__CUDA_TIDY_FETCHES(texCubemap, float4, float, float, float);
__CUDA_TIDY_FETCHES(texCubemapLayered, float4, float, float, float, int);

#define __CUDA_TIDY_SURFACE_ACCESS(Name, ...)                                  \
  template <class _Tp, int _Dim>                                               \
  __device__ _Tp Name##read(const surface<void, _Dim> &, __VA_ARGS__,          \
                            cudaSurfaceBoundaryMode = cudaBoundaryModeTrap);   \
  template <class _Tp, int _Dim>                                               \
  __device__ void Name##read(_Tp *, const surface<void, _Dim> &, __VA_ARGS__,  \
                             cudaSurfaceBoundaryMode = cudaBoundaryModeTrap);  \
  template <class _Tp, int _Dim>                                               \
  __device__ void Name##write(_Tp, const surface<void, _Dim> &, __VA_ARGS__,   \
                              cudaSurfaceBoundaryMode = cudaBoundaryModeTrap)
__CUDA_TIDY_SURFACE_ACCESS(surf1D, int);
__CUDA_TIDY_SURFACE_ACCESS(surf2D, int, int);
__CUDA_TIDY_SURFACE_ACCESS(surf3D, int, int, int);
__CUDA_TIDY_SURFACE_ACCESS(surf1DLayered, int, int);
__CUDA_TIDY_SURFACE_ACCESS(surf2DLayered, int, int, int);
__CUDA_TIDY_SURFACE_ACCESS(surfCubemap, int, int, int);
__CUDA_TIDY_SURFACE_ACCESS(surfCubemapLayered, int, int, int);

#undef __CUDA_TIDY_SURFACE_ACCESS
#undef __CUDA_TIDY_FETCHES
#undef __CUDA_TIDY_FETCH
#undef __CUDA_TIDY_NORMALISED_VECTORS
#undef __CUDA_TIDY_NORMALISED
#undef __CUDA_TIDY_TEXTURE
#undef __CUDA_TIDY_ON_TEXTURE

#endif // __CUDA_TIDY_REMOVED_TEXTURES_H__
