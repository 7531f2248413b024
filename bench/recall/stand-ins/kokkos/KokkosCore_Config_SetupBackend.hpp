// Stands in for a list of back ends that Kokkos's build writes.
#include <setup/Kokkos_Setup_Cuda.hpp>
