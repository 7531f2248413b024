// Stands in for a generated header.
#pragma once
struct sph_whirlpool_context {};
