//===- Launches.cpp - Kernel launches -------------------------------------===//

#include "Cupti/DeviceCode.h"
#include "Cupti/Translate.h"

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

std::string_view describeLaunch(Call &C, const Launch &L,
                                std::vector<Touch> &Touches) {
  const std::shared_ptr<const Kernel> K =
      DeviceCode::get().findKernel(C, L.Function);
  const std::string_view Arguments = gatherArguments(*K, L, C.T.Arguments);
  for (const Kernel::Use &Use : K->Uses) {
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
  return K->Name;
}

static void launch(Call &C, Event E, const Launch &L) {
  if (C.isCapturing(E.Stream))
    return;
  C.T.Touches.clear();
  E.Name = describeLaunch(C, L, C.T.Touches);
  E.Touches = C.T.Touches;
  if (!E.Touches.empty())
    E.Site = C.site();
  C.emit(E);
}

void onLaunch(Call &C) {
  const unsigned Position =
      C.Function.Row->find(api::Role::KernelArgs).value_or(0);
  launch(C, C.event(EventKind::Launch),
         {pointerTo<CUfunc_st>(C.argument(api::Role::Kernel)),
          pointerTo<void *>(C.argument(Position)),
          pointerTo<void *>(C.argument(Position + 1))});
}

void onLaunchEx(Call &C) {
  const auto *Config = pointerTo<CUlaunchConfig>(C.argument(0U));
  launch(C, C.eventOn(addressOf(Config->hStream), EventKind::Launch),
         {pointerTo<CUfunc_st>(C.argument(1U)),
          pointerTo<void *>(C.argument(2U)),
          pointerTo<void *>(C.argument(3U))});
}

} // namespace cudatidy::rt
