//===- Emulate.h - Shows a program more devices than there are --*- C++ -*-===//
//
// A callback may change a call's outputs and its status, and at the entry into
// a driver function also its arguments. So the driver is given device 0 in
// place of each added device. The CUDA runtime refuses to start if the driver's
// devices are not the real ones, so it keeps seeing one. A runtime call on an
// added device therefore fails, and is then emulated or made again for device
// 0.
//
//===----------------------------------------------------------------------===//

#ifndef CUDATIDY_RUNTIME_VIRTUAL_EMULATE_H
#define CUDATIDY_RUNTIME_VIRTUAL_EMULATE_H

#include "Adapter/ApiCall.h"
#include "Session/Options.h"

namespace cudatidy::rt {

/// A function, as virtual devices need to know it.
struct Emulation {
  const char *Name = nullptr;
  Domain Of = Domain::Driver;
  std::optional<api::DeviceAction> Does;
};

void startVirtualDevices(const Options &O);
// These get every call of the runtime and of the driver, outside any Scope.
void emulateEntry(const Emulation &Function, const ApiCall &Call);
void emulateExit(const Emulation &Function, const ApiCall &Call);

} // namespace cudatidy::rt

#endif // CUDATIDY_RUNTIME_VIRTUAL_EMULATE_H
