// Stands in for a generated header.
#pragma once
namespace cn_groestl {
__device__ inline void groestl(const void *, size_t, void *) {}
} // namespace cn_groestl
