// Stands in for what CMake generates, without NVML and CUPTI.
#pragma once
#define NVBENCH_CPLUSPLUS __cplusplus
#define NVBENCH_CPP_DIALECT 2017
