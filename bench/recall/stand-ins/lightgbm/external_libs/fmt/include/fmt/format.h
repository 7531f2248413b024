// Stands in for LightGBM's submodule, with the system's copy.
#pragma once
#define FMT_HEADER_ONLY
#include <fmt/format.h>
