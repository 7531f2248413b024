// Stands in for a list that Kokkos's build writes, and that is empty for these
// back ends.
