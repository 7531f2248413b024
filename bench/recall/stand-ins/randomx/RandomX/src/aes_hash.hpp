// Stands in for the RandomX submodule.
#pragma once
#include <cstddef>
template <bool> void fillAes1Rx4(void *, size_t, void *);
template <bool> void fillAes4Rx4(void *, size_t, void *);
template <bool> void hashAes1Rx4(const void *, size_t, void *);
