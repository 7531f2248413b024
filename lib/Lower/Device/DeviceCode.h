//===- DeviceCode.h - What device code touches ------------------*- C++ -*-===//

#ifndef CUDATIDY_LOWER_DEVICE_DEVICECODE_H
#define CUDATIDY_LOWER_DEVICE_DEVICECODE_H

#include "Lower/UnitBuilder.h"

namespace cudatidy::lowering {

/// Records the symbols that the function uses, the functions that it calls, and
/// what it does through its pointer parameters.
void summariseDeviceCode(UnitBuilder &Unit, facts::FunctionId Id);

} // namespace cudatidy::lowering

#endif // CUDATIDY_LOWER_DEVICE_DEVICECODE_H
