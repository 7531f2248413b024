// Stands in for the header that CMake generates.
#pragma once
#define VERSION "0"
