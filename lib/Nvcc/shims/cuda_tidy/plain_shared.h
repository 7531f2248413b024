// Clang rejects a __shared__ object with a constructor, which nvcc accepts. For
// a file that has one, this header makes __shared__ variables ordinary ones.
#undef __shared__
#define __shared__
