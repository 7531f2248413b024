//===- ArchBlocks.h - Device code that the host never parses ----*- C++ -*-===//

#ifndef CUDATIDY_LOWER_DEVICE_ARCHBLOCKS_H
#define CUDATIDY_LOWER_DEVICE_ARCHBLOCKS_H

#include "Lower/UnitBuilder.h"

namespace cudatidy::lowering {

/// Adds to each device function the symbols and device functions that it names
/// under a test of __CUDA_ARCH__. The host's AST lacks that code, so this reads
/// its tokens, which costs far less than a second parse.
void addUsesUnderArchTests(UnitBuilder &Unit);

} // namespace cudatidy::lowering

#endif // CUDATIDY_LOWER_DEVICE_ARCHBLOCKS_H
