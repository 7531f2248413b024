// Stands in for a generated header.
#pragma once
struct sph_shavite512_context {};
