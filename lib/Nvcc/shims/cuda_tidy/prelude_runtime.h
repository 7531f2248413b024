// The smallest precompiled header: what Clang includes before any CUDA file.
