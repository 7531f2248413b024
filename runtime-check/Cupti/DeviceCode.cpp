//===- DeviceCode.cpp - The modules and kernels that are loaded -----------===//

#include "Cupti/DeviceCode.h"
#include "Cupti/Driver.h"

namespace cudatidy::rt {

DeviceCode &DeviceCode::get() {
  static DeviceCode &Instance = *new DeviceCode;
  return Instance;
}

void DeviceCode::loadModule(uint64_t Context, uint32_t Id,
                            std::string_view Image) {
  const std::scoped_lock Lock(Guard);
  const auto Same = std::ranges::find_if(Modules, [&](const auto &Entry) {
    return Entry.first.second == Id && Entry.second->image() == Image;
  });
  Modules[{Context, Id}] = Same != Modules.end()
                               ? Same->second
                               : std::make_shared<Cubin>(std::string(Image));
}

// Handles and addresses may be reused from now on.
void DeviceCode::unloadModule(uint64_t Context, uint32_t Id) {
  const std::scoped_lock Lock(Guard);
  Modules.erase({Context, Id});
  std::erase_if(
      Kernels, [&](const auto &Entry) { return Entry.first.first == Context; });
  Declared.clear();
  Granules.clear();
}

std::vector<DeviceCode::Module> DeviceCode::modulesOf(uint64_t Context) {
  const std::scoped_lock Lock(Guard);
  std::vector<Module> Found;
  for (const auto &[Key, Code] : Modules)
    if (Key.first == Context)
      Found.push_back(Code);
  return Found;
}

void DeviceCode::declare(Call &C, std::string_view LinkerName,
                         AddressRange Bytes) {
  if (declaredSize(Bytes.Begin) != 0)
    return;
  const std::string Name = sourceName(LinkerName);
  Event E = C.event(EventKind::DeclareSymbol, Bytes.Begin);
  E.Name = Name;
  E.Size = Bytes.End - Bytes.Begin;
  E.Flags = Flag::ZeroFilled;
  for (const Module &Code : modulesOf(C.Context))
    if (const DeviceVariable *Variable = Code->findVariable(LinkerName);
        Variable && Variable->Size == E.Size && !Variable->ZeroFilled)
      E.Flags = 0;
  C.emit(E);
  const std::scoped_lock Lock(Guard);
  Declared[Bytes.Begin] = E.Size;
}

uint64_t DeviceCode::declaredSize(uint64_t Address) {
  const std::scoped_lock Lock(Guard);
  const auto Known = Declared.find(Address);
  return Known == Declared.end() ? 0 : Known->second;
}

uint64_t DeviceCode::granule(uint64_t Context, std::string_view LinkerName) {
  const std::vector<Module> Candidates = modulesOf(Context);
  const std::scoped_lock Lock(Guard);
  const auto [Entry, New] = Granules.emplace(LinkerName, 0);
  for (const Module &Code : Candidates)
    if (const DeviceVariable *Variable = Code->findVariable(LinkerName);
        New && Variable)
      if (const uint64_t Bytes = Code->granule(*Variable); Bytes != 0)
        Entry->second =
            Entry->second == 0 ? Bytes : std::min(Entry->second, Bytes);
  return Entry->second;
}

/// The uses of a kernel in Code, if that can be the code of the module Home.
std::optional<std::vector<Kernel::Use>>
DeviceCode::bind(Call &C, const Cubin &Code, const char *Name,
                 size_t ParameterBytes, CUmodule Home) {
  const std::optional<KernelCode> Read = Code.read(Name);
  if (!Read || Read->ParameterBytes < ParameterBytes)
    return std::nullopt;
  std::vector<Kernel::Use> Uses;
  for (const KernelUse &One : Read->Uses) {
    Kernel::Use &Use = Uses.emplace_back(Kernel::Use{One});
    if (Use.From != KernelUse::Root::Variable)
      continue;
    const std::string LinkerName(Code.variables()[Use.Id].LinkerName);
    CUdeviceptr Address = 0;
    size_t Size = 0;
    // The driver does not know the variables that no host code can name.
    if (DRIVER(cuModuleGetGlobal)(&Address, &Size, Home, LinkerName.c_str()) !=
        CUDA_SUCCESS) {
      Uses.pop_back();
      continue;
    }
    Use.Id = 0;
    Use.Bytes = {Address, Address + Size};
    declare(C, LinkerName, Use.Bytes);
    if (Use.How == Mode::Write || Use.How == Mode::Mark)
      continue;
    const std::string Source = sourceName(LinkerName);
    Use.StandIns = C.P.Binaries.findStandIns(
        Source, C.P.Sites.addresses(C.P.Sites.capture(C.T.Memo)));
    std::erase_if(Use.StandIns, [&](const LiveStandIn *Host) {
      return !Host->Blank || Host->Name != Source ||
             Host->Bytes.End - Host->Bytes.Begin != Size;
    });
  }
  return Uses;
}

Kernel DeviceCode::readKernel(Call &C, CUfunction Handle) {
  CUfunction Function = nullptr;
  if (DRIVER(cuKernelGetFunction)(
          &Function, reinterpret_cast<CUkernel>(Handle)) != CUDA_SUCCESS)
    Function = Handle;
  Kernel K;
  for (Kernel::Parameter P;
       DRIVER(cuFuncGetParamInfo)(Function, K.Parameters.size(), &P.Offset,
                                  &P.Size) == CUDA_SUCCESS;) {
    K.Parameters.push_back(P);
    K.ParameterBytes = std::max(K.ParameterBytes, P.Offset + P.Size);
  }
  const char *Name = "?";
  CUmodule Home = nullptr;
  DRIVER(cuFuncGetName)(&Name, Function);
  DRIVER(cuFuncGetModule)(&Home, Function);
  C.P.Binaries.refresh();

  // CUPTI does not say which module is Home. Static kernels and kernels
  // compiled at run time may share a name; what all candidates do, this one
  // does.
  std::optional<std::vector<Kernel::Use>> Agreed;
  for (const Module &Code : modulesOf(C.Context)) {
    auto Uses = bind(C, *Code, Name, K.ParameterBytes, Home);
    if (Uses && Agreed)
      std::erase_if(*Agreed, [&](const Kernel::Use &Use) {
        return std::ranges::none_of(*Uses, [&](const Kernel::Use &Other) {
          return Use == Other && Use.Bytes.Begin == Other.Bytes.Begin;
        });
      });
    else if (Uses)
      Agreed = std::move(Uses);
  }
  if (Agreed) {
    K.Uses = std::move(*Agreed);
  } else {
    C.P.Out.notice("the code of some kernels cannot be read; they are assumed "
                   "to use no symbol, and to follow their pointer arguments");
    for (const Kernel::Parameter &P : K.Parameters)
      if (P.Size == sizeof(void *))
        K.Uses.push_back({{.Id = static_cast<uint32_t>(P.Offset),
                           .How = Mode::Unknown,
                           .Vague = true}});
  }
  const std::scoped_lock Lock(Guard);
  K.Name = *Names.insert(functionName(Name)).first;
  return K;
}

std::shared_ptr<const Kernel> DeviceCode::findKernel(Call &C,
                                                     CUfunction Handle) {
  const std::pair Key(C.Context, Handle);
  {
    const std::scoped_lock Lock(Guard);
    if (const auto Known = Kernels.find(Key); Known != Kernels.end())
      return Known->second;
  }
  auto K = std::make_shared<const Kernel>(readKernel(C, Handle));
  const std::scoped_lock Lock(Guard);
  return Kernels[Key] = std::move(K);
}

} // namespace cudatidy::rt
