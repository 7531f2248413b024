//===- Elf.h - A view of a 64-bit ELF image ---------------------*- C++ -*-===//

#ifndef CUDATIDY_RUNTIME_BINARY_ELF_H
#define CUDATIDY_RUNTIME_BINARY_ELF_H

#include <cstring>
#include <elf.h>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace cudatidy::rt {

/// The T at an offset, or zeros if it is out of bounds.
template <class T> T readAt(std::string_view Bytes, uint64_t Offset) {
  T Value{};
  if (Offset <= Bytes.size() && sizeof(T) <= Bytes.size() - Offset)
    std::memcpy(&Value, Bytes.data() + Offset, sizeof(T));
  return Value;
}

/// Reads host binaries and cubins in place. Whatever is malformed reads as
/// empty. Unlike libelf it never calls malloc, so it is safe to use while the
/// program's allocator holds a lock.
class Elf {
public:
  struct Symbol : Elf64_Sym {
    std::string_view Name;

    unsigned type() const { return ELF64_ST_TYPE(st_info); }
  };

  explicit Elf(std::string_view Image);

  const Elf64_Ehdr &header() const { return Header; }
  std::span<const Elf64_Shdr> sections() const { return Sections; }
  const Elf64_Shdr &section(size_t Index) const;
  const Elf64_Shdr *findSection(std::string_view Name) const;
  std::string_view name(const Elf64_Shdr &S) const;
  std::string_view contents(const Elf64_Shdr &S) const;

  size_t symbolCount() const { return Symbols.size() / sizeof(Elf64_Sym); }
  Symbol symbol(size_t Index) const;

private:
  std::string_view Image;
  Elf64_Ehdr Header;
  std::vector<Elf64_Shdr> Sections;
  std::string_view Symbols;
  std::string_view SymbolNames;
};

std::string demangle(std::string_view Name);

/// A variable's name as the source spells it. It is the same for the host's
/// stand-in and the device's copy, and in every translation unit.
std::string sourceName(std::string_view LinkerName);

/// A function's qualified name, without return type and parameters.
std::string functionName(std::string_view LinkerName);

} // namespace cudatidy::rt

#endif // CUDATIDY_RUNTIME_BINARY_ELF_H
