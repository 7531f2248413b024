// Stands in for the configuration of an OpenCV that is built with CUDA.
#pragma once
#define HAVE_CUDA
#define CUDA_ARCH_BIN "80"
#define CUDA_ARCH_PTX "80"
#define CUDA_ARCH_FEATURES "80"
