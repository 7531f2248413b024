// Stands in for a header that CUB 3 removed.
