// Stands in for a header that OpenCV does not install.
#pragma once
#include <opencv2/core/private.hpp>

#include <opencv2/core/cuda.hpp>
#include <opencv2/core/cuda/common.hpp>
#include <opencv2/core/cuda_stream_accessor.hpp>

namespace cv {
namespace cuda {
GpuMat getInputMat(InputArray Source, Stream &On);
GpuMat getOutputMat(OutputArray Target, int Rows, int Columns, int Type,
                    Stream &On);
GpuMat getOutputMat(OutputArray Target, Size Extent, int Type, Stream &On);
void syncOutput(const GpuMat &Result, OutputArray Target, Stream &On);
} // namespace cuda
} // namespace cv
