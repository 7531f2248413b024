// Stands in for a generated header.
#pragma once
struct sph_luffa512_context {};
