// Stands in for a generated header.
#pragma once
struct sph_fugue512_context {};
