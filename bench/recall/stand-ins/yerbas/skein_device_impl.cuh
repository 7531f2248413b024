// Stands in for a generated header.
__device__ inline void sph_skein256_init(void *) {}
__device__ inline void sph_skein256(void *, const void *, size_t) {}
__device__ inline void sph_skein256_close(void *, void *) {}
