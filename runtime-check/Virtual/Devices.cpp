//===- Devices.cpp - The contexts behind virtual devices ------------------===//

#include "Virtual/Devices.h"
#include "Adapter/Driver.h"
#include <cassert>

namespace cudatidy::rt {

int VirtualDevices::deviceOf(CUcontext Context) {
  const std::scoped_lock Lock(Guard);
  const auto Known = Ordinals.find(Context);
  return Known == Ordinals.end() ? 0 : Known->second;
}

void VirtualDevices::setDevice(CUcontext Context, int Device) {
  const std::scoped_lock Lock(Guard);
  Ordinals[Context] = Device;
}

void VirtualDevices::forget(CUcontext Context) {
  const std::scoped_lock Lock(Guard);
  Ordinals.erase(Context);
  std::erase_if(Peers, [&](const auto &Pair) {
    return Pair.first == Context || Pair.second == Context;
  });
}

CUresult VirtualDevices::primary(Scope &S, int Device, CUcontext &Context) {
  assert(exists(Device));
  // The plain name stands for different versions in CUDA 12 and 13.
  static const auto Create = findInDriver(
      static_cast<CUresult (*)(CUcontext *, unsigned, CUdevice)>(nullptr),
      "cuCtxCreate_v2");
  const std::scoped_lock Lock(Guard);
  CUcontext &Kept = Primaries[Device].Context;
  if (!Kept) {
    CUcontext New = nullptr;
    if (const CUresult Status = Device == 0
                                    ? DRIVER(cuDevicePrimaryCtxRetain)(&New, 0)
                                    : Create(&New, 0, 0);
        Status != CUDA_SUCCESS)
      return Status;
    if (Device != 0)
      DRIVER(cuCtxPopCurrent)(&New);
    Kept = New;
    Ordinals[New] = Device;
    S.emit({.Kind = EventKind::CreateContext,
            .Object = static_cast<uint64_t>(Device),
            .Context = addressOf(New)});
  }
  Context = Kept;
  return CUDA_SUCCESS;
}

bool VirtualDevices::isActive(int Device) {
  const std::scoped_lock Lock(Guard);
  return Primaries[Device].Context != nullptr;
}

bool VirtualDevices::isAddedPrimary(CUcontext Context) {
  const std::scoped_lock Lock(Guard);
  const int Device = deviceOf(Context);
  return Device != 0 && Primaries[Device].Context == Context;
}

CUresult VirtualDevices::retain(Scope &S, int Device, bool ByRuntime,
                                CUcontext &Context) {
  const std::scoped_lock Lock(Guard);
  const CUresult Status = primary(S, Device, Context);
  if (Status == CUDA_SUCCESS && ByRuntime)
    Primaries[Device].UsedByRuntime = true;
  else if (Status == CUDA_SUCCESS)
    ++Primaries[Device].References;
  return Status;
}

CUresult VirtualDevices::release(Scope &S, int Device) {
  const std::scoped_lock Lock(Guard);
  Primary &P = Primaries[Device];
  if (P.References == 0)
    return CUDA_ERROR_INVALID_CONTEXT;
  if (--P.References == 0 && !P.UsedByRuntime)
    reset(S, Device);
  return CUDA_SUCCESS;
}

void VirtualDevices::reset(Scope &S, int Device) {
  const std::scoped_lock Lock(Guard);
  CUcontext Old = std::exchange(Primaries[Device].Context, nullptr);
  if (!Old)
    return;
  forget(Old);
  // CUDA itself resets device 0.
  if (Device == 0)
    return;
  S.settle();
  DRIVER(cuCtxDestroy)(Old);
  ++Resets;
}

CUresult VirtualDevices::setPeer(CUcontext From, CUcontext To, bool Enable) {
  const std::scoped_lock Lock(Guard);
  if (!Enable)
    return Peers.erase({From, To}) != 0 ? CUDA_SUCCESS
                                        : CUDA_ERROR_PEER_ACCESS_NOT_ENABLED;
  if (!PeerAccess)
    return CUDA_ERROR_PEER_ACCESS_UNSUPPORTED;
  return Peers.insert({From, To}).second
             ? CUDA_SUCCESS
             : CUDA_ERROR_PEER_ACCESS_ALREADY_ENABLED;
}

} // namespace cudatidy::rt
