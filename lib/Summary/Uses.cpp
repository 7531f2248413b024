//===- Uses.cpp - The uses that a function holds --------------------------===//

#include "Summary/Uses.h"
#include "CudaModel/Traits.h"
#include "Summary/Regions.h"

using namespace cudatidy::facts;

namespace cudatidy::analysis {

static std::optional<UseSite> useAt(const Routine &In, const Instr &I) {
  Place Where = In.Owner.place(I.Site);
  const Routine *Callee = calleeOf(In, I);
  if (I.Kind != Op::Launch && (!Callee || !Callee->Api))
    return Callee && isLibraryUse(*Callee)
               ? std::optional<UseSite>(
                     {.Where = Where, .RunsKernel = true, .IsQueued = true})
               : std::nullopt;

  bool PerThread = In.Owner.Facts.Calls[I.Ref].PerThreadStream;
  if (I.Kind == Op::Launch)
    return UseSite{.Where = Where,
                   .RunsKernel = true,
                   .IsQueued = true,
                   .OnLegacyStream =
                       !PerThread && literal(In, In.Facts.operands(I)[1]) == 0};
  const api::Function &Row = *Callee->Api.Callee;
  if (!api::isUse(Row))
    return std::nullopt;
  bool IsGraph =
      Row.Does == api::Action::LaunchGraph || Row.When == api::Timing::Deferred;
  bool TakesStream =
      Row.find(api::Role::Stream) || !api::membersOf(Row).empty();
  return UseSite{.Where = Where,
                 .RunsKernel = IsGraph || Row.Does == api::Action::Launch,
                 .NamesSymbol = Row.find(api::Role::Symbol).has_value(),
                 .IsQueued = IsGraph || Row.When == api::Timing::Queued,
                 .OnLegacyStream =
                     !IsGraph && !PerThread && !Callee->Api.PerThreadStream &&
                     (!TakesStream || Row.When == api::Timing::Blocking ||
                      literalArgument(In, I, api::Role::Stream) == 0)};
}

bool isLibraryUse(const Routine &Callee) {
  return !Callee.hasCode() && !Callee.Facts.PointerParams.empty() &&
         !api::onlyDescribesMemory(Callee.Name) &&
         (api::isLibraryFunction(Callee.Name) ||
          api::isTemplateLibraryFunction(Callee.Name));
}

void findUses(Routine &R) {
  if (!R.Facts.System)
    for (const Instr &I : R.Facts.Code)
      if ((I.Kind == Op::Call || I.Kind == Op::Launch) && I.Site != 0)
        if (std::optional<UseSite> Use = useAt(R, I))
          R.Uses.push_back(*Use);
}

} // namespace cudatidy::analysis
