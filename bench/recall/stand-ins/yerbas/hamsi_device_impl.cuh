// Stands in for a generated header.
__device__ inline void sph_hamsi512_init(void *) {}
__device__ inline void sph_hamsi512(void *, const void *, size_t) {}
__device__ inline void sph_hamsi512_close(void *, void *) {}
