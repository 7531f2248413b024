// Stands in for a generated header.
#pragma once
struct sph_jh512_context {};
struct sph_jh256_context {};
