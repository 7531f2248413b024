//===- Translate.h - From CUDA calls to events ------------------*- C++ -*-===//
//
// The runtime API is built on the driver's, and CUPTI reports the nested calls,
// so memory, work and order are followed in the driver API alone. Of the
// runtime API, only the functions that take a symbol or store a pointer are
// watched.
//
//===----------------------------------------------------------------------===//

#ifndef CUDATIDY_RUNTIME_CUPTI_TRANSLATE_H
#define CUDATIDY_RUNTIME_CUPTI_TRANSLATE_H

#include "Cupti/Call.h"
#include <cuda.h>

namespace cudatidy::rt {

/// Without handlers if the function, named as by CUPTI, does not matter.
Translation translationOf(std::string_view Name);

// Copies.cpp
void onCopy(Call &C);
void onCopy2D(Call &C);
void onCopy3D(Call &C);
void onCopy3DPeer(Call &C);
void onCopyBatch(Call &C);
void onSet(Call &C);
/// The first row of a pitched copy, which stands for the whole.
std::vector<Touch> touchesOf(const CUDA_MEMCPY3D &Copy);

// Symbols.cpp
void beforeSymbolCall(Call &C);
void afterSymbolCall(Call &C);
void onGetLibraryGlobal(Call &C);
void onGetModuleGlobal(Call &C);
void onPointerResult(Call &C);
/// Reports Address if it is a stand-in that may not be used in this way.
void checkStandIn(Call &C, uint64_t Address, StandInUse How);
bool isInSymbolCall();

// Launches.cpp
void onLaunch(Call &C);
void onLaunchEx(Call &C);

struct Launch {
  CUfunction Function = nullptr;
  /// Each argument's address, or the driver's list of extra options.
  void **Arguments = nullptr;
  void **Extra = nullptr;
};

/// Appends what a launch touches, and reports the stand-ins that it misuses.
/// Returns the kernel's name.
std::string_view describeLaunch(Call &C, const Launch &L,
                                std::vector<Touch> &Touches);

// Graphs.cpp
void onInstantiateGraph(Call &C);
void onUpdateGraph(Call &C);
void onChangeGraphNode(Call &C);
void onDestroyGraph(Call &C);
void onLaunchGraph(Call &C);

} // namespace cudatidy::rt

#endif // CUDATIDY_RUNTIME_CUPTI_TRANSLATE_H
