// Stands in for a header whose newer versions bring a clashing cuda::std.
