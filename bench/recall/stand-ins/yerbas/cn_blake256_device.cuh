// Stands in for a generated header.
#pragma once
namespace cn_blake256 {
__device__ inline void blake256_hash(void *, const void *, size_t) {}
} // namespace cn_blake256
