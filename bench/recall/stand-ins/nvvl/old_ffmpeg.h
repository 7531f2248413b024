// Declares what FFmpeg 5 removed, or no longer includes.
#pragma once
#pragma GCC system_header
extern "C" {
#include <libavcodec/avcodec.h>
#include <libavcodec/bsf.h>
void av_register_all();
}
