// Stands in for the configuration of Kokkos 3.5 with the CUDA, OpenMP and
// serial back ends.
#define KOKKOS_CORE_CONFIG_H
#define KOKKOS_VERSION 30599
#define KOKKOS_ARCH_TURING75
#define KOKKOS_ENABLE_CUDA
#define KOKKOS_ENABLE_CUDA_LAMBDA
#define KOKKOS_ENABLE_CXX14
#define KOKKOS_ENABLE_LIBDL
#define KOKKOS_ENABLE_OPENMP
#define KOKKOS_ENABLE_SERIAL
