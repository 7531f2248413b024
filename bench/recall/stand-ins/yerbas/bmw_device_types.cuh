// Stands in for a generated header.
#pragma once
struct sph_bmw512_context {};
