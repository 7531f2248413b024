// Stands in for the header of NVIDIA's samples, which the toolkit does not
// ship.
#pragma once
#include <stdlib.h>
#define checkCudaErrors(call) ((call) ? exit(1) : (void)0)
#define getLastCudaError(message) checkCudaErrors(cudaGetLastError())
int _ConvertSMVer2Cores(int major, int minor);
int gpuGetMaxGflopsDeviceId();
