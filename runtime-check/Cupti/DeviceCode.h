//===- DeviceCode.h - The modules and kernels that are loaded ---*- C++ -*-===//

#ifndef CUDATIDY_RUNTIME_CUPTI_DEVICECODE_H
#define CUDATIDY_RUNTIME_CUPTI_DEVICECODE_H

#include "Binary/Cubin.h"
#include "Cupti/Call.h"
#include <cuda.h>

namespace cudatidy::rt {

/// A kernel in one context.
struct Kernel {
  struct Parameter {
    size_t Offset = 0;
    size_t Size = 0;
  };
  struct Use : KernelUse {
    /// For a variable: where it is, and its stand-ins that host code could
    /// wrongly assign to.
    AddressRange Bytes;
    std::vector<LiveStandIn *> StandIns;
  };

  std::string_view Name;
  std::vector<Parameter> Parameters;
  size_t ParameterBytes = 0;
  std::vector<Use> Uses;
};

/// It is thread-safe, and never calls the driver while it holds its lock.
class DeviceCode {
public:
  static DeviceCode &get();

  void loadModule(uint64_t Context, uint32_t Id, std::string_view Image);
  void unloadModule(uint64_t Context, uint32_t Id);

  /// Takes a CUfunction or a CUkernel. Declares the symbols that it uses.
  std::shared_ptr<const Kernel> findKernel(Call &C, CUfunction Handle);

  /// Tells the core of a variable's instance in the current context, unless
  /// that is done already.
  void declare(Call &C, std::string_view LinkerName, AddressRange Bytes);
  /// The size of the instance at an address, or zero if none is declared.
  uint64_t declaredSize(uint64_t Address);
  /// See Cubin::granule().
  uint64_t granule(uint64_t Context, std::string_view LinkerName);

private:
  using Module = std::shared_ptr<const Cubin>;

  std::vector<Module> modulesOf(uint64_t Context);
  std::optional<std::vector<Kernel::Use>> bind(Call &C, const Cubin &Code,
                                               const char *Name,
                                               size_t ParameterBytes,
                                               CUmodule Home);
  Kernel readKernel(Call &C, CUfunction Handle);

  SpinLock Guard;
  /// By context and CUPTI's id, which is the same in every context.
  std::map<std::pair<uint64_t, uint32_t>, Module> Modules;
  /// By context and handle.
  std::map<std::pair<uint64_t, CUfunction>, std::shared_ptr<const Kernel>>
      Kernels;
  std::unordered_map<uint64_t, uint64_t> Declared;
  std::set<std::string> Names;
  std::map<std::string, uint64_t, std::less<>> Granules;
};

} // namespace cudatidy::rt

#endif // CUDATIDY_RUNTIME_CUPTI_DEVICECODE_H
