// Stands in for the RandomX submodule.
#pragma once
#include <cstddef>
int blake2b(void *, size_t, const void *, size_t, const void *, size_t);
