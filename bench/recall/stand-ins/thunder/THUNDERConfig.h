// Stands in for the header that CMake generates.
#pragma once
#define SINGLE_PRECISION
#define GPU_VERSION
