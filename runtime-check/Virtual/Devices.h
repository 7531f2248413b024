//===- Devices.h - The contexts behind virtual devices ----------*- C++ -*-===//

#ifndef CUDATIDY_RUNTIME_VIRTUAL_DEVICES_H
#define CUDATIDY_RUNTIME_VIRTUAL_DEVICES_H

#include "Agent/Process.h"
#include <cuda.h>

namespace cudatidy::rt {

/// Device 0 is the real GPU with its own primary context. Every other device's
/// primary context is an ordinary one on that GPU. It is thread-safe.
class VirtualDevices {
public:
  explicit VirtualDevices(const Options &O)
      : Count(O.VirtualDevices), PeerAccess(O.VirtualPeerAccess),
        Primaries(O.VirtualDevices) {}

  const int Count;
  const bool PeerAccess;

  bool exists(int Device) const { return 0 <= Device && Device < Count; }
  /// Whether the device is one that CUDA itself does not have.
  bool isAdded(int Device) const { return Device != 0 && exists(Device); }

  /// Zero for a context that is not known.
  int deviceOf(CUcontext Context);
  void setDevice(CUcontext Context, int Device);
  void forget(CUcontext Context);

  /// A device's primary context, which this creates if need be.
  CUresult primary(Scope &S, int Device, CUcontext &Context);
  bool isActive(int Device);
  /// Whether it is an added device's primary context.
  bool isAddedPrimary(CUcontext Context);
  /// Counts the resets of added devices.
  unsigned resets() const { return Resets; }
  // For added devices. The runtime's use counts as one reference that it keeps.
  CUresult retain(Scope &S, int Device, bool ByRuntime, CUcontext &Context);
  CUresult release(Scope &S, int Device);
  void reset(Scope &S, int Device);

  /// As cuCtxEnablePeerAccess and cuCtxDisablePeerAccess between two GPUs.
  CUresult setPeer(CUcontext From, CUcontext To, bool Enable);

private:
  struct Primary {
    CUcontext Context = nullptr;
    unsigned References = 0;
    bool UsedByRuntime = false;
  };

  std::recursive_mutex Guard;
  std::vector<Primary> Primaries;
  std::map<CUcontext, int> Ordinals;
  std::set<std::pair<CUcontext, CUcontext>> Peers;
  std::atomic<unsigned> Resets = 0;
};

} // namespace cudatidy::rt

#endif // CUDATIDY_RUNTIME_VIRTUAL_DEVICES_H
