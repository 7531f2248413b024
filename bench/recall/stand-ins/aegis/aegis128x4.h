// Stands in for libaegis, which the build fetches.
#pragma once
#include <cstdint>
#include <cstring>
inline void aegis128x4_stream(uint8_t *out, size_t size, const uint8_t *,
                              const uint8_t *key) {
  memset(out, *key, size);
}
