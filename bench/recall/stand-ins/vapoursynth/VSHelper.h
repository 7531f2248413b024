// Stands in for VapourSynth's helper header.
#pragma once
#include "VapourSynth.h"
#include <assert.h>
#include <string.h>
bool isConstantFormat(const VSVideoInfo *);
int int64ToIntS(int64_t);
inline void vs_bitblt(void *to, int to_stride, const void *from,
                      int from_stride, size_t row, size_t height) {
  for (size_t i = 0; i < height; ++i)
    memcpy((char *)to + i * to_stride, (const char *)from + i * from_stride,
           row);
}
