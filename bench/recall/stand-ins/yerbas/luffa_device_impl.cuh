// Stands in for a generated header.
__device__ inline void sph_luffa512_init(void *) {}
__device__ inline void sph_luffa512(void *, const void *, size_t) {}
__device__ inline void sph_luffa512_close(void *, void *) {}
