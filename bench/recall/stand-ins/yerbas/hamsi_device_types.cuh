// Stands in for a generated header.
#pragma once
struct sph_hamsi512_context {};
