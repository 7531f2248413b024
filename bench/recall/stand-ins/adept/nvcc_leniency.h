// Stands in for nvcc's leniency about throw and friend kernels in AdePT.
#pragma once
#include <AdePT/Atomic.h>
#include <CopCore/CopCore.h>

#undef COPCORE_EXCEPTION
#define COPCORE_EXCEPTION(text) __builtin_trap()

#define friend friend __global__
#include <AdePT/SparseVector.h>
#undef friend
