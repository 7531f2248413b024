//===- Elf.cpp - A view of a 64-bit ELF image -----------------------------===//

#include "Binary/Elf.h"
#include <cstdlib>
#include <cxxabi.h>
#include <memory>

namespace cudatidy::rt {

static std::string_view stringAt(std::string_view Table, size_t Offset) {
  if (Offset >= Table.size())
    return {};
  return Table.substr(Offset, Table.find('\0', Offset) - Offset);
}

Elf::Elf(std::string_view Image)
    : Image(Image), Header(readAt<Elf64_Ehdr>(Image, 0)) {
  if (!Image.starts_with(ELFMAG) || Header.e_ident[EI_CLASS] != ELFCLASS64 ||
      Header.e_shoff == 0 || Header.e_shoff >= Image.size())
    return;
  const std::string_view Table = Image.substr(Header.e_shoff);
  // Counts too large for the header are kept in the first section.
  const auto First = readAt<Elf64_Shdr>(Table, 0);
  const uint64_t Count = Header.e_shnum != 0 ? Header.e_shnum : First.sh_size;
  if (Header.e_shstrndx == SHN_XINDEX)
    Header.e_shstrndx = First.sh_link;
  for (size_t I = 0; I < Count && I < Table.size() / sizeof First; ++I)
    Sections.push_back(readAt<Elf64_Shdr>(Table, I * sizeof First));
  for (const Elf64_Shdr &S : Sections)
    if (S.sh_type == SHT_SYMTAB && Symbols.empty()) {
      Symbols = contents(S);
      SymbolNames = contents(section(S.sh_link));
    }
}

const Elf64_Shdr &Elf::section(size_t Index) const {
  static constexpr Elf64_Shdr None{};
  return Index < Sections.size() ? Sections[Index] : None;
}

const Elf64_Shdr *Elf::findSection(std::string_view Name) const {
  for (const Elf64_Shdr &S : Sections)
    if (name(S) == Name)
      return &S;
  return nullptr;
}

std::string_view Elf::name(const Elf64_Shdr &S) const {
  return stringAt(contents(section(Header.e_shstrndx)), S.sh_name);
}

std::string_view Elf::contents(const Elf64_Shdr &S) const {
  if (S.sh_type == SHT_NOBITS || S.sh_offset > Image.size())
    return {};
  return Image.substr(S.sh_offset, S.sh_size);
}

Elf::Symbol Elf::symbol(size_t Index) const {
  const auto Entry = readAt<Elf64_Sym>(Symbols, Index * sizeof(Elf64_Sym));
  return {Entry, stringAt(SymbolNames, Entry.st_name)};
}

std::string demangle(std::string_view Name) {
  std::string Mangled(Name);
  if (!Name.starts_with("_Z"))
    return Mangled;
  const std::unique_ptr<char, void (*)(void *)> Plain(
      abi::__cxa_demangle(Mangled.c_str(), nullptr, nullptr, nullptr),
      std::free);
  return Plain ? Plain.get() : Mangled;
}

/// With -rdc=true, nvcc names a static entity __nv_static_<N>_<N bytes>_<name>.
static std::string_view dropStaticPrefix(std::string_view Name) {
  constexpr std::string_view Prefix = "__nv_static_";
  if (!Name.starts_with(Prefix))
    return Name;
  const std::string Rest(Name.substr(Prefix.size()));
  char *End = nullptr;
  const size_t Length = std::strtoul(Rest.c_str(), &End, 10);
  const size_t Skipped = Prefix.size() + (End - Rest.c_str()) + 2;
  return Length < Name.size() && Skipped + Length < Name.size()
             ? Name.substr(Skipped + Length)
             : Name;
}

std::string sourceName(std::string_view LinkerName) {
  std::string Name = demangle(dropStaticPrefix(LinkerName));
  // nvcc wraps other static variables in a namespace named after the file.
  if (const size_t End = Name.find("::");
      Name.starts_with("_INTERNAL_") && End != std::string::npos)
    Name.erase(0, End + 2);
  constexpr std::string_view Anonymous = "(anonymous namespace)::";
  for (size_t At; (At = Name.find(Anonymous)) != std::string::npos;)
    Name.erase(At, Anonymous.size());
  return Name;
}

std::string functionName(std::string_view LinkerName) {
  std::string Name = sourceName(LinkerName);
  // From the right: the parameters, then the name up to an unbracketed space.
  // DWARF gives some functions a plain name, which has no parameters.
  const size_t Close = Name.rfind(')');
  if (Close == std::string::npos ||
      !dropStaticPrefix(LinkerName).starts_with("_Z"))
    return Name;
  size_t End = 0;
  int Depth = 0;
  for (size_t I = Close + 1; I-- != 0;) {
    const char C = Name[I];
    Depth += (C == ')' || C == '>') - (C == '(' || C == '<');
    if (Depth == 0 && End == 0)
      End = I;
    else if (Depth == 0 && C == ' ' && Name[End - 1] == '>')
      return Name.substr(I + 1, End - I - 1);
  }
  return End == 0 ? Name : Name.substr(0, End);
}

} // namespace cudatidy::rt
