// Stands in for a generated header.
#pragma once
struct sph_simd512_context {};
