// Stands in for the configuration that CUDPP's CMake build generates.
