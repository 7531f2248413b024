// Stands in for the header that CMake generates.
#pragma once
#define PROJECT_VERSION "0"
#define PROJECT_VERSION_FULL "0"
