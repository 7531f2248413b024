// Stands in for a generated header.
__device__ inline void sph_bmw512_init(void *) {}
__device__ inline void sph_bmw512(void *, const void *, size_t) {}
__device__ inline void sph_bmw512_close(void *, void *) {}
