//===- Cubin.h - The kernels and variables of a device module ---*- C++ -*-===//

#ifndef CUDATIDY_RUNTIME_BINARY_CUBIN_H
#define CUDATIDY_RUNTIME_BINARY_CUBIN_H

#include "Binary/Elf.h"
#include "Binary/Sass.h"
#include <optional>
#include <unordered_map>

namespace cudatidy::rt {

struct DeviceVariable {
  std::string_view LinkerName;
  uint64_t Size = 0;
  bool ZeroFilled = false;
  /// Neither managed nor made up by the compiler.
  bool IsSymbol = false;
  bool IsConstant = false;
  /// A hash of its initial bytes, which is never zero.
  uint64_t Initial = 0;
};

class Cubin {
public:
  explicit Cubin(std::string Image);
  Cubin(const Cubin &) = delete;
  Cubin &operator=(const Cubin &) = delete;

  std::string_view image() const { return Image; }
  std::span<const DeviceVariable> variables() const { return Variables; }
  const DeviceVariable *findVariable(std::string_view LinkerName) const;
  bool hasKernel(std::string_view LinkerName) const {
    return Kernels.contains(LinkerName);
  }

  /// Such as 90 for sm_90.
  unsigned architecture() const { return Module.Architecture; }
  /// Nothing if there is no such kernel, or if its architecture is not one of
  /// those tested. Code that the Decided switches turn off is left out.
  std::optional<KernelCode> read(std::string_view LinkerName,
                                 std::span<const Switch> Decided = {}) const;

  /// The size of the smallest access that any kernel makes to a variable, up to
  /// 4, or zero if none is known.
  uint64_t granule(const DeviceVariable &Variable) const;

private:
  struct Function {
    const Elf64_Shdr *Attributes = nullptr;
    const Elf64_Shdr *Literals = nullptr;
    std::vector<const Elf64_Shdr *> Relocations;
  };

  void readSymbols();
  SassFunction relocate(size_t Section, std::vector<size_t> &Callees) const;

  std::string Image;
  Elf File;
  SassModule Module;
  std::vector<DeviceVariable> Variables;
  /// From the index in the symbol table to that in Variables.
  std::unordered_map<size_t, uint32_t> VariableOfSymbol;
  /// The index of each kernel's code section.
  std::unordered_map<std::string_view, size_t> Kernels;
  /// The sections that describe another, by the index of that one.
  std::unordered_map<size_t, Function> Attached;
};

} // namespace cudatidy::rt

#endif // CUDATIDY_RUNTIME_BINARY_CUBIN_H
