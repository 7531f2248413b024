#pragma once

#include <vector>

/// Mixes each sample with its two neighbours, by a weight from 0 to 0.5.
std::vector<float> blur(std::vector<float> Samples, float Weight);
