// Stands in for a list of back ends that Kokkos's build writes.
#include <decl/Kokkos_Declare_CUDA.hpp>
#include <decl/Kokkos_Declare_OPENMP.hpp>
#include <decl/Kokkos_Declare_SERIAL.hpp>
