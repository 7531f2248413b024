// Stands in for a generated header.
__device__ inline void sph_whirlpool_init(void *) {}
__device__ inline void sph_whirlpool(void *, const void *, size_t) {}
__device__ inline void sph_whirlpool_close(void *, void *) {}
