//===- Uploads.cpp - Symbols that reach one device ------------------------===//

#include "Summary/Text/Uploads.h"

namespace cudatidy::analysis {

void UploadJudge::see(const Sighting &Seen) {
  const Work &Done = Seen.What;
  const Variable *Symbol = Done.Resources.front().Value->Var;
  if (!Symbol || !Symbol->isSymbol() || Symbol->Escapes)
    return;
  Record &Own = Symbols[Symbol];
  const Routine &Top = *Done.Chain.back().In;
  auto IsParam = [](const Term &Part) { return Part.Is == Term::Param; };
  if (Done.Does == Work::ReadsSymbol) {
    if (Done.IsPicky || !Done.Device || Done.Device->Is == Term::Number ||
        Own.IsReadOnEach)
      return;
    // A thread's function may be given its device, as an entry point may.
    Own.IsReadOnEach =
        Seen.OnEachDevice ||
        ((IsEntry(Top) || (Top.AddressTaken && Top.Facts.NumParams == 1)) &&
         Done.Device->contains(IsParam));
    Own.Read = Done.Chain.front().Where;
    return;
  }
  if (!Seen.IsLast)
    return;
  const Term *Device = Done.Device;
  bool IsFixed = Device ? Device->Is == Term::Number
                        : Top.Owner.Main == &Top && Seen.Start == 0;
  if ((Done.OnlyOnce == 0 && !IsFixed) ||
      (Own.Upload && Own.Upload->Device != Device && IsFixed))
    Own.MayReachEach = true;
  else if (!Own.Upload)
    Own.Upload = Done;
}

std::vector<Lapse> UploadJudge::finish() const {
  std::vector<Lapse> Found;
  for (const auto &[Symbol, Own] : Symbols)
    if (Own.Read != 0 && Own.Upload && !Own.MayReachEach &&
        (Own.IsReadOnEach || Own.Upload->PicksDevice))
      Found.push_back({Lapse::UploadedOnce,
                       *Own.Upload,
                       {.Text = Symbol->Name},
                       Own.Upload->OnlyOnce != 0
                           ? Own.Upload->OnlyOnce
                           : Own.Upload->Chain.back().Where,
                       Own.Read});
  return Found;
}

} // namespace cudatidy::analysis
