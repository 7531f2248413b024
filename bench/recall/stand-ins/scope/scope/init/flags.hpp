// Stands in for the SCOPE framework's choice of devices, all by default.
#pragma once
#include <vector>
const std::vector<int> &unique_cuda_device_ids();
