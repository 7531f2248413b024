//===- Launches.cpp - Kernel launches -------------------------------------===//

#include "Adapter/Recorder.h"
#include "Adapter/Translate.h"
#include "Binary/TensorMap.h"
#include <numeric>

namespace cudatidy::rt {

/// The arguments as the kernel will see them.
static std::string_view gatherArguments(const Kernel &K, const Launch &L,
                                        std::string &Buffer) {
  if (L.Arguments) {
    Buffer.assign(K.ParameterBytes + sizeof(uint32_t), '\0');
    for (size_t I = 0; I != K.Parameters.size(); ++I)
      std::memcpy(&Buffer[K.Parameters[I].Offset], L.Arguments[I],
                  K.Parameters[I].Size);
    return Buffer;
  }
  const char *Packed = nullptr;
  size_t Size = 0;
  for (void **Option = L.Extra; Option && *Option != CU_LAUNCH_PARAM_END;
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
    Key = Key * 0x100000001B3U + readAt<uint32_t>(Arguments, Offset) + 1;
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

uint64_t Launch::key(Call &C, const Kernel &K) const {
  uint64_t Hash =
      std::hash<std::string_view>()(gatherArguments(K, *this, C.T.Arguments));
  for (const uint32_t Size : Dimensions)
    Hash = Hash * 0x100000001B3U + Size;
  return Hash;
}

void describeLaunch(Call &C, Kernel &K, const Launch &L,
                    std::vector<Touch> &Touches) {
  const std::string_view Arguments = gatherArguments(K, L, C.T.Arguments);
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

void emitLaunch(Call &C, Event E, const Kernel &K, const Planned *Plan) {
  std::vector<Touch> &Touches = C.T.Touches;
  E.Name = K.Name;
  E.Flags |= K.Polls ? Flag::Polls : 0U;
  if (Plan) {
    E.Flags |= Plan->Flags;
    E.Object = Plan->Ticket;
    if (Plan->Known)
      Touches.insert(Touches.end(), Plan->Known->begin(), Plan->Known->end());
  }
  E.Touches = Touches;
  if (E.Site == UnknownSite && (!Touches.empty() || E.Object != 0))
    E.Site = C.site();
  C.emit(E);
}

/// Reads the arguments of either form of launch call.
static std::pair<Launch, Event> readLaunch(const Call &C) {
  if (const api::Function *Row = C.Function.Row) {
    const unsigned Position = Row->find(api::Role::KernelArgs).value_or(0);
    Launch L{pointerTo<CUfunc_st>(C.argument(0U)),
             pointerTo<void *>(C.argument(Position)),
             pointerTo<void *>(C.argument(Position + 1))};
    for (unsigned I = 0; I != L.Dimensions.size(); ++I)
      L.Dimensions[I] = C.argument(I + 1);
    return {L, C.event(EventKind::Launch)};
  }
  const auto *Config = pointerTo<CUlaunchConfig>(C.argument(0U));
  if (!Config)
    return {};
  return {{pointerTo<CUfunc_st>(C.argument(1U)),
           pointerTo<void *>(C.argument(2U)),
           pointerTo<void *>(C.argument(3U)),
           {Config->gridDimX, Config->gridDimY, Config->gridDimZ,
            Config->blockDimX, Config->blockDimY, Config->blockDimZ}},
          C.eventOn(addressOf(Config->hStream), EventKind::Launch)};
}

void beforeLaunch(Call &C) {
  Recorder *R = Recorder::get();
  if (!R)
    return;
  const auto [L, E] = readLaunch(C);
  if (C.Context == 0 || C.isCapturing(E.Stream))
    return;
  if (std::shared_ptr<Kernel> K = DeviceCode::get().findKernel(C, L.Function)) {
    const uint64_t Key = L.key(C, *K);
    R->plan(C, std::move(K), nullptr, Key, L.threads(), E.Stream);
    R->beginLaunch(C);
  }
}

void onLaunch(Call &C) {
  Recorder *R = Recorder::get();
  const std::span<const Planned> Plans =
      R ? R->endLaunch(C) : std::span<const Planned>();
  if (C.failed())
    return;
  const auto [L, E] = readLaunch(C);
  if (Plans.empty() && C.isCapturing(E.Stream))
    return;
  const std::shared_ptr<Kernel> Unplanned =
      Plans.empty() ? DeviceCode::get().findKernel(C, L.Function) : nullptr;
  Kernel *K = Plans.empty() ? Unplanned.get() : Plans.front().Code.get();
  if (!K) {
    C.P.Out.notice("the driver does not describe some kernels, so what they "
                   "touch is not checked");
    return C.emit(E);
  }
  C.T.Touches.clear();
  describeLaunch(C, *K, L, C.T.Touches);
  emitLaunch(C, E, *K, Plans.empty() ? nullptr : Plans.data());
}

} // namespace cudatidy::rt
