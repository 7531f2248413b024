// Stands in for a generated header.
__device__ inline void sph_jh512_init(void *) {}
__device__ inline void sph_jh512(void *, const void *, size_t) {}
__device__ inline void sph_jh512_close(void *, void *) {}
__device__ inline void sph_jh256_init(void *) {}
__device__ inline void sph_jh256(void *, const void *, size_t) {}
__device__ inline void sph_jh256_close(void *, void *) {}
