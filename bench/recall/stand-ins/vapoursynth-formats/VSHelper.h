// Adds the colour families and a comparison of formats to the other stand-in.
#pragma once
#include "../vapoursynth/VSHelper.h"
enum { cmGray = 1000000, cmRGB = 2000000, cmYUV = 3000000 };
bool isSameFormat(const VSVideoInfo *, const VSVideoInfo *);
