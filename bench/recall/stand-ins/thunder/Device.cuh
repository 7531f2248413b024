// Stands in for the header that CMake generates.
#pragma once
#include <cstdio>
#include <cstdlib>
#include <cuda.h>
#define HD_CALLABLE __host__ __device__
#define H_CALLABLE __host__
#define D_CALLABLE __device__
#define CUDA_MAJOR_MIN 3
#define CUDA_MINOR_MIN 0
#define CU_MAX(a, b) int((a) < (b) ? (b) : (a))
#define CU_MIN(a, b) int((a) < (b) ? (a) : (b))
#define NCCLCHECK(call) ((call) ? exit(1) : (void)0)
#define CUFFTCHECK(call) NCCLCHECK(call)
#define cudaCheckErrors(message) NCCLCHECK(cudaGetLastError())
