// Stands in for VapourSynth's API 3.
#pragma once
#include <stddef.h>
#include <stdint.h>
#define VS_CC
#define VS_RESTRICT __restrict__
#define VS_EXTERNAL_API(type) extern "C" type
#define VAPOURSYNTH_API_VERSION 0x30006
struct VSAPI;
struct VSCore;
struct VSFrameContext;
struct VSFrameRef;
struct VSMap;
struct VSNode;
struct VSNodeRef;
struct VSPlugin;
enum { arInitial, arFrameReady, arAllFramesReady };
enum { paReplace, paAppend };
enum { stInteger, stFloat };
enum { fmParallel = 100, pfYUV444PS = 3000021 };
struct VSFormat {
  int id, colorFamily, sampleType, bitsPerSample, bytesPerSample, subSamplingW,
      subSamplingH, numPlanes;
};
struct VSVideoInfo {
  const VSFormat *format;
  int width, height, numFrames;
};
struct VSCoreInfo {
  int numThreads;
};
using VSPublicFunction = void (*)(const VSMap *, VSMap *, void *, VSCore *,
                                  const VSAPI *);
using VSRegisterFunction = void (*)(const char *, const char *,
                                    VSPublicFunction, void *, VSPlugin *);
using VSConfigPlugin = void (*)(const char *, const char *, const char *, int,
                                int, VSPlugin *);
using VSFilterInit = void (*)(VSMap *, VSMap *, void **, VSNode *, VSCore *,
                              const VSAPI *);
using VSFilterGetFrame = const VSFrameRef *(*)(int, int, void **, void **,
                                               VSFrameContext *, VSCore *,
                                               const VSAPI *);
using VSFilterFree = void (*)(void *, VSCore *, const VSAPI *);
struct VSAPI {
  void (*createFilter)(const VSMap *, VSMap *, const char *, VSFilterInit,
                       VSFilterGetFrame, VSFilterFree, int, int, void *,
                       VSCore *);
  void (*freeFrame)(const VSFrameRef *);
  void (*freeNode)(VSNodeRef *);
  void (*getCoreInfo2)(VSCore *, VSCoreInfo *);
  const VSFrameRef *(*getFrameFilter)(int, VSNodeRef *, VSFrameContext *);
  const VSFormat *(*getFrameFormat)(const VSFrameRef *);
  int (*getFrameHeight)(const VSFrameRef *, int);
  int (*getFrameWidth)(const VSFrameRef *, int);
  const uint8_t *(*getReadPtr)(const VSFrameRef *, int);
  int (*getStride)(const VSFrameRef *, int);
  const VSVideoInfo *(*getVideoInfo)(VSNodeRef *);
  uint8_t *(*getWritePtr)(VSFrameRef *, int);
  VSFrameRef *(*newVideoFrame2)(const VSFormat *, int, int, const VSFrameRef **,
                                const int *, const VSFrameRef *, VSCore *);
  const char *(*propGetData)(const VSMap *, const char *, int, int *);
  const double *(*propGetFloatArray)(const VSMap *, const char *, int *);
  int64_t (*propGetInt)(const VSMap *, const char *, int, int *);
  const int64_t *(*propGetIntArray)(const VSMap *, const char *, int *);
  VSNodeRef *(*propGetNode)(const VSMap *, const char *, int, int *);
  int (*propNumElements)(const VSMap *, const char *);
  int (*propSetData)(VSMap *, const char *, const char *, int, int);
  int (*propSetFloat)(VSMap *, const char *, double, int);
  int (*propSetFloatArray)(VSMap *, const char *, const double *, int);
  int (*propSetInt)(VSMap *, const char *, int64_t, int);
  void (*requestFrameFilter)(int, VSNodeRef *, VSFrameContext *);
  void (*setError)(VSMap *, const char *);
  void (*setFilterError)(const char *, VSFrameContext *);
  void (*setVideoInfo)(const VSVideoInfo *, int, VSNode *);
  void (*freeMap)(VSMap *);
  const char *(*getError)(const VSMap *);
  VSMap *(*getFramePropsRW)(VSFrameRef *);
  VSPlugin *(*getPluginById)(const char *, VSCore *);
  VSMap *(*invoke)(VSPlugin *, const char *, const VSMap *);
  VSFrameRef *(*newVideoFrame)(const VSFormat *, int, int, const VSFrameRef *,
                               VSCore *);
  double (*propGetFloat)(const VSMap *, const char *, int, int *);
  int (*propSetIntArray)(VSMap *, const char *, const int64_t *, int);
  int (*propSetNode)(VSMap *, const char *, VSNodeRef *, int);
};
