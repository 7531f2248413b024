//===- Translate.h - From CUDA calls to events ------------------*- C++ -*-===//
//
// The runtime API is built on the driver's, and the nested calls are reported,
// so memory, work and order are followed in the driver API alone. Of the
// runtime API, only the functions that take a symbol or store a pointer are
// watched, and after a reset those that take a handle.
//
//===----------------------------------------------------------------------===//

#ifndef CUDATIDY_RUNTIME_ADAPTER_TRANSLATE_H
#define CUDATIDY_RUNTIME_ADAPTER_TRANSLATE_H

#include "Adapter/Call.h"
#include <cuda.h>

namespace cudatidy::rt {

struct Kernel;
struct Planned;

/// Without handlers if the function, named as in callbackNames(), does not
/// matter.
Translation translationOf(std::string_view Name);

// Copies.cpp
void beforeQueuedWrite(Call &C);
void onCopy(Call &C);
void onCopyPeer(Call &C);
void onCopy2D(Call &C);
void onCopy3D(Call &C);
void onCopy3DPeer(Call &C);
void onCopyBatch(Call &C);
void onSet(Call &C);
/// The first row of a pitched copy, which stands for the whole.
std::vector<Touch> touchesOf(const CUDA_MEMCPY3D &Copy);

// Handles.cpp
bool takesHandles(const api::Function &Row);
void onCreateEvent(Call &C);
void afterEndingContext(Call &C);
void checkDeadHandles(Call &C);
/// For a failed call with an event, or a failed launch, in Stream.
void checkRefusedHandles(Call &C, uint64_t Stream);

// HostBuffers.cpp
/// Remembers the two ends of an upload, if the host must leave it alone.
void watchUpload(Call &C, uint64_t Source, uint64_t Size);
bool hasUploads();
/// Looks for changes in the thread's own sources, or in any at the address
/// Only.
void checkUploads(Call &C, uint64_t Only = 0);
/// Those of a copy's touches that may be of pageable memory. Their end is
/// watched from now on.
std::vector<Touch> watchPageable(Call &C, std::span<const Touch> Touches);
/// For the launch of a graph that has such touches.
void checkReplay(Call &C, uint64_t Graph, std::span<const Touch> Pageable);

// Signals.cpp
/// Whether the host could learn from a touch that its stream has come so far.
bool mayBePolled(Call &C, const Touch &Use);
/// At the entry of a queued copy or memset in the call's stream.
void beforeWriting(Call &C, const Touch &Target);
/// After the events of work whose write to Target may be polled.
void watchSignal(Call &C, uint64_t Stream, uint64_t Target);
bool hasSignals();
/// Tells the core which of those writes the host may have seen by now.
void checkSignals(Call &C);
void forgetSignals(uint64_t Context);

// Spaces.cpp
/// For a failed call that needs device memory at Address.
void checkDeviceEnd(Call &C, uint64_t Address);
void onIllegalAddress(Call &C);
/// Whether a kernel's measured touches include memory that its GPU cannot use.
bool touchesPageable(Scope &S, std::span<const Touch> Touches);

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
void beforeLaunch(Call &C);
void onLaunch(Call &C);

struct Launch {
  CUfunction Function = nullptr;
  /// Each argument's address, or the driver's list of extra options.
  void **Arguments = nullptr;
  void **Extra = nullptr;
  /// Of the grid, and of a block.
  std::array<uint32_t, 6> Dimensions{};
  uint64_t Stream = 0;

  uint64_t threads() const;
  /// The arguments as K will see them, until the thread's next call of this.
  std::string_view gather(Call &C, const Kernel &K) const;
  /// A hash of all that decides what the launch touches, apart from memory.
  uint64_t key(std::string_view Gathered) const;
};

/// Appends what a launch's arguments and code say that it touches, and reports
/// the stand-ins that it misuses.
void describeLaunch(Call &C, Kernel &K, std::string_view Arguments,
                    std::vector<Touch> &Touches);
/// Completes and emits a launch of K, whose stated touches are in the thread's
/// LaunchState. Plan may be null.
void emitLaunch(Call &C, Event &E, const Kernel &K, const Planned *Plan);

// Graphs.cpp
void beforeReadingGraph(Call &C);
void beforeLaunchGraph(Call &C);
void onInstantiateGraph(Call &C);
void onUpdateGraph(Call &C);
void onChangeGraphNode(Call &C);
void onDestroyGraph(Call &C);
void onLaunchGraph(Call &C);

} // namespace cudatidy::rt

#endif // CUDATIDY_RUNTIME_ADAPTER_TRANSLATE_H
