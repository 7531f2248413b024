//===- HostBinary.h - What nvcc leaves in a host binary ---------*- C++ -*-===//

#ifndef CUDATIDY_RUNTIME_BINARY_HOSTBINARY_H
#define CUDATIDY_RUNTIME_BINARY_HOSTBINARY_H

#include "Binary/Elf.h"

namespace cudatidy::rt {

// Addresses are those in the file, before the binary is loaded.

struct AddressRange {
  uint64_t Begin = 0;
  uint64_t End = 0;

  bool contains(uint64_t Address) const {
    return Begin <= Address && Address < End;
  }
};

/// The host variable that stands for a __device__ or __constant__ one.
struct StandIn {
  AddressRange Bytes;
  std::string Name;
  /// It starts out as zeros, whatever the device's copy holds.
  bool Blank = false;
};

bool hasDeviceCode(const Elf &File);

/// Finds the variables that nvcc's start-up code registers, sorted by address.
/// Managed ones are left out. It needs the symbol table and x86-64 code.
std::vector<StandIn> findStandIns(const Elf &File);

/// The code of a statically linked CUDA runtime. It needs the symbol table.
AddressRange findStaticRuntime(const Elf &File);

/// The number of x86-64 jumps, shortly after a call, that lead back over it.
/// Code starts at the return address. It errs on the side of too many.
unsigned countLoopsAround(std::string_view Code);

} // namespace cudatidy::rt

#endif // CUDATIDY_RUNTIME_BINARY_HOSTBINARY_H
