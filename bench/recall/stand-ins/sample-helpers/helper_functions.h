// Stands in for the header of NVIDIA's samples, which the toolkit does not
// ship.
#pragma once
#include <algorithm>
#include <assert.h>
#include <string>
#include <vector>
