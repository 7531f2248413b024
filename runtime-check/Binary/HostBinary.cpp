//===- HostBinary.cpp - What nvcc leaves in a host binary -----------------===//

#include "Binary/HostBinary.h"
#include <algorithm>
#include <array>
#include <map>
#include <set>

namespace cudatidy::rt {

bool hasDeviceCode(const Elf &File) {
  return File.findSection(".nvFatBinSegment") != nullptr;
}

static std::string_view bytesOf(const Elf &File, const Elf::Symbol &S) {
  const Elf64_Shdr &Home = File.section(S.st_shndx);
  const std::string_view All = File.contents(Home);
  return All.substr(std::min(S.st_value - Home.sh_addr, All.size()), S.st_size);
}

/// Adds the addresses that x86-64 code puts in registers.
static void addAddresses(std::string_view Code, uint64_t Start,
                         std::set<uint64_t> &Addresses) {
  for (size_t At = 0; At != Code.size(); ++At) {
    const std::string_view Rest = Code.substr(At);
    if (Rest.starts_with("\x48\x8D") && // lea disp32(%rip), %reg
        (readAt<uint8_t>(Rest, 2) & 0xC7U) == 5)
      Addresses.insert(Start + At + 7 + readAt<int32_t>(Rest, 3));
    else if (Rest.starts_with("\x48\xC7\xC6")) // mov $imm32, %rsi
      Addresses.insert(readAt<uint32_t>(Rest, 3));
    else if (Rest.starts_with("\xBE")) // mov $imm32, %esi
      Addresses.insert(readAt<uint32_t>(Rest, 1));
  }
}

/// nvcc's two functions, and Clang's. Each first may be inlined in the second.
static bool registersVariables(std::string_view Function) {
  return Function.starts_with("_ZL31__nv_cudaEntityRegisterCallback") ||
         Function.starts_with("_ZL24__sti____cudaRegisterAll") ||
         Function == "__cuda_register_globals" ||
         Function == "__cuda_module_ctor";
}

static bool isBookkeeping(std::string_view Variable) {
  return std::ranges::any_of(
      std::array{"__nv_", "__cuda", "__fatDeviceText", "__fatbinwrap",
                 "__module_id", "__dso_handle"},
      [&](const char *Part) {
        return Variable.find(Part) != std::string_view::npos;
      });
}

std::vector<StandIn> findStandIns(const Elf &File) {
  std::set<uint64_t> Registered;
  if (File.header().e_machine == EM_X86_64 && hasDeviceCode(File))
    for (size_t I = 0; I != File.symbolCount(); ++I)
      if (const Elf::Symbol S = File.symbol(I);
          S.type() == STT_FUNC && registersVariables(S.Name))
        addAddresses(bytesOf(File, S), S.st_value, Registered);

  std::map<uint64_t, StandIn> Found;
  for (size_t I = 0; !Registered.empty() && I != File.symbolCount(); ++I) {
    const Elf::Symbol S = File.symbol(I);
    if (S.type() != STT_OBJECT || !Registered.contains(S.st_value) ||
        S.st_size == 0 || isBookkeeping(S.Name))
      continue;
    const Elf64_Shdr &Home = File.section(S.st_shndx);
    if (File.name(Home) != "__nv_managed_data__")
      Found[S.st_value] = {{S.st_value, S.st_value + S.st_size},
                           sourceName(S.Name),
                           Home.sh_type == SHT_NOBITS};
  }
  std::vector<StandIn> Sorted;
  Sorted.reserve(Found.size());
  for (auto &[Address, Variable] : Found)
    Sorted.push_back(std::move(Variable));
  return Sorted;
}

// The library is one object file, so its functions lie together, but for a few
// that the linker moves among the program's start-up code.
AddressRange findStaticRuntime(const Elf &File) {
  std::vector<Elf::Symbol> Functions;
  for (size_t I = 0; I != File.symbolCount(); ++I)
    if (const Elf::Symbol S = File.symbol(I); S.type() == STT_FUNC)
      Functions.push_back(S);
  std::ranges::sort(Functions, {}, &Elf::Symbol::st_value);

  AddressRange Longest;
  AddressRange Run;
  for (const Elf::Symbol &S : Functions) {
    const bool Internal = S.Name.starts_with("libcudart_static_") ||
                          S.Name.starts_with("__cudart");
    // The program's own functions may have names like the API's.
    if (!Internal && (Run.End == 0 || !(S.Name.starts_with("cuda") ||
                                        S.Name.starts_with("__cuda")))) {
      Run = {};
      continue;
    }
    Run = {Run.End == 0 ? S.st_value : Run.Begin, S.st_value + S.st_size};
    if (Run.End - Run.Begin > Longest.End - Longest.Begin)
      Longest = Run;
  }
  return Longest;
}

unsigned countLoopsAround(std::string_view Code) {
  constexpr int64_t CallBytes = 5;
  constexpr int64_t LongestLoop = 1024;
  unsigned Count = 0;
  for (size_t At = 0; At != Code.size(); ++At) {
    const auto Byte = readAt<uint8_t>(Code, At);
    // 0x7D is left out: as the operand -n(%rbp),%rdi it is everywhere.
    int64_t Target = static_cast<int64_t>(At);
    if (Byte == 0xEB || ((Byte & 0xF0U) == 0x70 && Byte != 0x7D))
      Target += 2 + readAt<int8_t>(Code, At + 1);
    else if (Byte == 0xE9)
      Target += 5 + readAt<int32_t>(Code, At + 1);
    else if (Byte == 0x0F && (readAt<uint8_t>(Code, At + 1) & 0xF0U) == 0x80)
      Target += 6 + readAt<int32_t>(Code, At + 2);
    Count += Target <= -CallBytes && Target > -LongestLoop;
  }
  return Count;
}

} // namespace cudatidy::rt
