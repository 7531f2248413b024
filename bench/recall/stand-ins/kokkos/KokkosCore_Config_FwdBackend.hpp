// Stands in for a list of back ends that Kokkos's build writes.
#include <fwd/Kokkos_Fwd_CUDA.hpp>
#include <fwd/Kokkos_Fwd_OPENMP.hpp>
#include <fwd/Kokkos_Fwd_SERIAL.hpp>
