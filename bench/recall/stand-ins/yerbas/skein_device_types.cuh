// Stands in for a generated header.
#pragma once
struct sph_skein256_context {};
