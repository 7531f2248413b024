// The file that is precompiled. What matters is what Clang includes before it.
