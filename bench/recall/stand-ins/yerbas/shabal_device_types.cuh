// Stands in for a generated header.
#pragma once
struct sph_shabal512_context {};
