//===- Launches.cpp - Kernel launches -------------------------------------===//

#include "Adapter/Recorder.h"
#include "Adapter/Translate.h"
#include "Binary/TensorMap.h"
#include <numeric>

namespace cudatidy::rt {

std::string_view Launch::gather(Call &C, const Kernel &K) const {
  if (Arguments) {
    std::string &Buffer = launchStateOf(C.T).Gathered;
    Buffer.assign(K.ParameterBytes + sizeof(uint32_t), '\0');
    for (size_t I = 0; I != K.Parameters.size(); ++I)
      std::memcpy(&Buffer[K.Parameters[I].Offset], Arguments[I],
                  K.Parameters[I].Size);
    return Buffer;
  }
  const char *Packed = nullptr;
  size_t Size = 0;
  for (void **Option = Extra; Option && *Option != CU_LAUNCH_PARAM_END;
       Option += 2) {
    if (*Option == CU_LAUNCH_PARAM_BUFFER_POINTER)
      Packed = static_cast<const char *>(Option[1]);
    else if (*Option == CU_LAUNCH_PARAM_BUFFER_SIZE)
      Size = *static_cast<size_t *>(Option[1]);
  }
  return {Packed, Packed ? Size : 0};
}

static uint64_t keyOf(const KernelUse &Use, std::string_view Arguments) {
  if (!Use.Repeatable)
    return 0;
  uint64_t Key = Use.Offset;
  for (const uint32_t Offset : Use.Indices)
    Key = mix(Key + 1, readAt<uint32_t>(Arguments, Offset));
  return Key * 2 + 1;
}

static void checkAssignments(Call &C, const Kernel::Use &Use) {
  for (LiveStandIn *Host : Use.StandIns)
    if (Host->Settled != Host->hash())
      checkStandIn(C, Host->Bytes.Begin, StandInUse::Assigned);
}

uint64_t Launch::threads() const {
  return std::accumulate(Dimensions.begin(), Dimensions.end(), uint64_t{1},
                         std::multiplies());
}

uint64_t Launch::key(std::string_view Gathered) const {
  uint64_t Hash = std::hash<std::string_view>()(Gathered);
  for (const uint32_t Size : Dimensions)
    Hash = mix(Hash, Size);
  return Hash;
}

void describeLaunch(Call &C, Kernel &K, std::string_view Arguments,
                    std::vector<Touch> &Touches) {
  // Tensor maps come last, so inferred touches follow the stated ones.
  for (const Kernel::Use &Use : DeviceCode::get().usesOf(C, K, Arguments)) {
    if (Use.From == KernelUse::Root::TensorMap) {
      describeTensor(
          Arguments.substr(std::min<size_t>(Use.Id, Arguments.size())), Use.How,
          Touches);
      continue;
    }
    Touch T{0,          Use.Vague ? 0 : Use.Size, Use.How, Use.Vague,
            Use.Chased, keyOf(Use, Arguments)};
    if (Use.From == KernelUse::Root::Variable) {
      checkAssignments(C, Use);
      T.Address = Use.Bytes.Begin;
    } else {
      T.Address = readAt<uint64_t>(Arguments, Use.Id);
      if (T.Address == 0)
        continue;
      checkStandIn(C, T.Address, StandInUse::KernelArgument);
    }
    T.Skip = Use.Vague ? 0 : Use.Offset;
    Touches.push_back(T);
  }
}

void emitLaunch(Call &C, Event &E, const Kernel &K, const Planned *Plan) {
  LaunchState &Current = launchStateOf(C.T);
  E.Name = K.Name;
  E.Flags |= K.Polls ? Flag::Polls : 0U;
  E.Flags |= K.FitsAnyStream ? Flag::AnyContext : 0U;
  if (Plan) {
    E.Flags |= Plan->Flags;
    E.Object = Plan->Ticket;
    for (size_t I = Plan->InferredBegin; I != Plan->InferredEnd; ++I)
      Current.Touches.push_back(Current.Inferred[I]);
  }
  E.Touches = Current.Touches;
  if (E.Site == UnknownSite && (!E.Touches.empty() || E.Object != 0))
    E.Site = C.site();
  C.emit(E);
}

/// Reads the arguments of either form of launch call.
static Launch readLaunch(const Call &C) {
  if (C.Function.Row) {
    const unsigned ArgumentsAt = C.Function.positionOf(api::Role::KernelArgs);
    const auto Size = [&](unsigned Position) {
      return static_cast<uint32_t>(C.argument(Position));
    };
    return {pointerTo<CUfunc_st>(C.argument(0U)),
            pointerTo<void *>(C.argument(ArgumentsAt)),
            pointerTo<void *>(C.argument(ArgumentsAt + 1)),
            {Size(1), Size(2), Size(3), Size(4), Size(5), Size(6)},
            C.stream()};
  }
  const auto *Config = pointerTo<CUlaunchConfig>(C.argument(0U));
  if (!Config)
    return {};
  return {pointerTo<CUfunc_st>(C.argument(1U)),
          pointerTo<void *>(C.argument(2U)),
          pointerTo<void *>(C.argument(3U)),
          {Config->gridDimX, Config->gridDimY, Config->gridDimZ,
           Config->blockDimX, Config->blockDimY, Config->blockDimZ},
          C.stream(addressOf(Config->hStream))};
}

void beforeLaunch(Call &C) {
  Recorder *R = Recorder::get();
  if (!R)
    return;
  const Launch L = readLaunch(C);
  if (C.Context == 0 || C.isCapturing(L.Stream))
    return;
  if (Kernel *K = DeviceCode::get().findKernel(C, L.Function)) {
    LaunchState &Current = launchStateOf(C.T);
    Current.Stream = L.Stream;
    Current.Arguments = L.gather(C, *K);
    R->plan(C, *K, nullptr, L.key(Current.Arguments), L.threads(), L.Stream);
    R->beginLaunch(C);
  }
}

static void emitKernel(Call &C, Kernel &K, std::string_view Arguments,
                       uint64_t Stream, const Planned *Plan) {
  std::vector<Touch> &Touches = launchStateOf(C.T).Touches;
  Touches.clear();
  describeLaunch(C, K, Arguments, Touches);
  Event E = C.eventOn(Stream, EventKind::Launch);
  emitLaunch(C, E, K, Plan);
}

/// Whether the launch that has just ended tells the checker nothing new.
static bool isRedundant(Call &C, const Planned &Plan) {
  LaunchState &Current = launchStateOf(C.T);
  if (!Plan.Repeats || !C.T.Core || C.T.Ignoring != 0)
    return false;
  for (const Kernel::Use &Use :
       DeviceCode::get().usesOf(C, *Plan.Code, Current.Arguments))
    if (Use.From == KernelUse::Root::Variable)
      checkAssignments(C, Use);
  return Current.InARow.absorbs(mix(Plan.Key, addressOf(Plan.Code)),
                                Current.Stream, C.P.Core.progress(*C.T.Core));
}

void onLaunch(Call &C) {
  Recorder *R = Recorder::get();
  const std::span<const Planned> Plans =
      R ? R->endLaunch(C) : std::span<const Planned>();
  if (C.failed())
    return checkRefusedHandles(C, readLaunch(C).Stream);
  if (!Plans.empty()) {
    const LaunchState &Current = launchStateOf(C.T);
    if (const Planned &Plan = Plans.front(); !isRedundant(C, Plan))
      emitKernel(C, *Plan.Code, Current.Arguments, Current.Stream, &Plan);
    return;
  }
  const Launch L = readLaunch(C);
  if (C.isCapturing(L.Stream))
    return;
  if (Kernel *K = DeviceCode::get().findKernel(C, L.Function))
    return emitKernel(C, *K, L.gather(C, *K), L.Stream, nullptr);
  C.P.Out.notice("the driver does not describe some kernels, so what they "
                 "touch is not checked");
  Event E = C.eventOn(L.Stream, EventKind::Launch);
  E.Flags = Flag::AnyContext;
  C.emit(E);
}

} // namespace cudatidy::rt
