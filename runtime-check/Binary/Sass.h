//===- Sass.h - What a kernel's machine code does with memory ---*- C++ -*-===//
//
// A binary built for one GPU holds no PTX, so the checker reads SASS, the
// 128-bit instructions of sm_70 and later. NVIDIA does not document them. The
// few encodings used here were read off nvdisasm's output, and the tests hold
// them against what nvcc makes for each architecture. Code for any other
// architecture is not read.
//
// Where launches are measured, this supplies only what the Sanitizer API does
// not: reads of constant banks, tensor copies, and which accesses are volatile.
//
//===----------------------------------------------------------------------===//

#ifndef CUDATIDY_RUNTIME_BINARY_SASS_H
#define CUDATIDY_RUNTIME_BINARY_SASS_H

#include "Core/Event.h"
#include <map>
#include <vector>

namespace cudatidy::rt {

/// Memory that a kernel uses, through a parameter or a variable.
struct KernelUse {
  /// A TensorMap is a parameter that describes the memory of a tensor copy.
  enum class Root : uint8_t { Parameter, Variable, TensorMap };

  Root From = Root::Parameter;
  /// The offset among the parameters, or the variable's index.
  uint32_t Id = 0;
  Mode How = Mode::Read;
  /// Bytes that the kernel uses, or, if it is vague, the constant part of the
  /// address. Width is the size of the smallest access.
  uint64_t Offset = 0;
  uint64_t Size = 0;
  uint64_t Width = 0;
  bool Vague = false;
  bool Chased = false;
  /// A vague use depends on nothing but the thread's index and the 4-byte
  /// parameter words at the offsets in Indices.
  bool Repeatable = false;
  std::vector<uint32_t> Indices;

  bool operator==(const KernelUse &) const = default;
};

/// A comparison of a launch's argument with a constant.
struct Switch {
  uint32_t Offset = 0;
  uint32_t Bytes = 0;
  uint32_t Constant = 0;
  bool IsEqual = false;

  bool isSameTest(const Switch &Other) const {
    return Offset == Other.Offset && Bytes == Other.Bytes &&
           Constant == Other.Constant;
  }
  /// Sets IsEqual for a launch.
  void decide(std::string_view Arguments);
};

struct KernelCode {
  uint32_t ParameterBytes = 0;
  /// Variables are indices into Cubin::variables().
  std::vector<KernelUse> Uses;
  /// The tests that were not decided, and that may turn some of Uses off.
  std::vector<Switch> Switches;
  /// It has a volatile access.
  bool Polls = false;
};

/// One function's code, and what the linker knows about it.
struct SassFunction {
  struct Reference {
    uint32_t Variable = 0;
    int64_t Addend = 0;
  };

  std::string_view Code;
  /// Constant bank 2, where some architectures keep its constants.
  std::string_view Literals;
  /// The instructions, by offset, whose immediate is a variable's address.
  std::map<uint64_t, Reference> Addresses;
  /// The instructions that name a function, and its index.
  std::map<uint64_t, size_t> Calls;
};

struct SassModule {
  struct Constant {
    uint32_t Variable = 0;
    uint64_t Size = 0;
  };

  /// Such as 90 for sm_90.
  unsigned Architecture = 0;
  /// The variables in constant bank 3, by offset.
  std::map<uint64_t, Constant> Constants;
  /// The addresses in constant bank 4, by offset.
  std::map<uint64_t, SassFunction::Reference> AddressTable;
};

/// Follows pointers from the parameters and variables to the loads and stores.
/// Functions holds the kernel and then what it calls. The parameters are at
/// ParameterBase in constant bank 0.
KernelCode readKernel(const SassModule &Module,
                      std::span<const SassFunction> Functions,
                      uint32_t ParameterBase, std::span<const Switch> Decided);

} // namespace cudatidy::rt

#endif // CUDATIDY_RUNTIME_BINARY_SASS_H
