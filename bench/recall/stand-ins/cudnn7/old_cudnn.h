// Declares what cuDNN 8 and CUDA 13 removed.
#pragma once
#pragma GCC system_header
#include <cudnn.h>
enum {
  CUDNN_CONVOLUTION_FWD_NO_WORKSPACE,
  CUDNN_CONVOLUTION_FWD_PREFER_FASTEST
};
enum {
  CUDNN_CONVOLUTION_BWD_DATA_NO_WORKSPACE,
  CUDNN_CONVOLUTION_BWD_DATA_PREFER_FASTEST
};
enum {
  CUDNN_CONVOLUTION_BWD_FILTER_NO_WORKSPACE,
  CUDNN_CONVOLUTION_BWD_FILTER_PREFER_FASTEST
};
cudnnStatus_t cudnnGetConvolutionForwardAlgorithm(cudnnHandle_t handle, ...);
cudnnStatus_t cudnnGetConvolutionBackwardDataAlgorithm(cudnnHandle_t handle,
                                                       ...);
cudnnStatus_t cudnnGetConvolutionBackwardFilterAlgorithm(cudnnHandle_t handle,
                                                         ...);
#define cudaThreadSynchronize cudaDeviceSynchronize
