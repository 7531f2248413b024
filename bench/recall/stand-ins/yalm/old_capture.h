// Declares what CUDA 13 removed.
#pragma once
#define cudaStreamGetCaptureInfo_v2(stream, status, id, graph, nodes, count)   \
  cudaStreamGetCaptureInfo(stream, status, id, graph, nodes, nullptr, count)
