//===- TensorMap.h - The memory that a tensor map describes -----*- C++ -*-===//
//
// The Sanitizer API has no patch point for Hopper's tensor copies, with which
// cuBLAS and cuDNN move their operands. The map that a copy names is opaque.
// Its fields were read off what cuTensorMapEncodeTiled returns on sm_90.
//
//===----------------------------------------------------------------------===//

#ifndef CUDATIDY_RUNTIME_BINARY_TENSORMAP_H
#define CUDATIDY_RUNTIME_BINARY_TENSORMAP_H

#include "Core/Event.h"
#include <vector>

namespace cudatidy::rt {

/// Appends the tensor of the CUtensorMap at the start of Bytes, row by row.
/// Only the first rows of a strided tensor are given, and nothing for a layout
/// that is not known.
void describeTensor(std::string_view Bytes, Mode How, std::vector<Touch> &Out);

} // namespace cudatidy::rt

#endif // CUDATIDY_RUNTIME_BINARY_TENSORMAP_H
