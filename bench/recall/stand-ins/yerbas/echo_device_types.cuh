// Stands in for a generated header.
#pragma once
struct sph_echo512_context {};
