// Stands in for a header that oneTBB removed.
