// Before CUDA 9, half was a plain struct with its bits in x.
#pragma once
#include <cublas_v2.h>
#include <cuda_fp16.h>
#include <cudnn.h>
#define half __half_raw
