// Stands in for the cuTT library of tensor transposes.
#pragma once
#include <cuda_runtime.h>
typedef unsigned cuttHandle;
enum cuttResult { CUTT_SUCCESS };
cuttResult cuttPlan(cuttHandle *, int, int *, int *, size_t, cudaStream_t);
cuttResult cuttExecute(cuttHandle, void *, void *);
