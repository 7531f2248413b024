// Stands in for a generated header.
#pragma once
struct sph_groestl512_context {};
