//===- Library.cpp - Callers for code that has none -----------------------===//

#include "Analysis/Library.h"
#include "Summary/Regions.h"
#include "llvm/Support/Regex.h"

using namespace llvm;

namespace cudatidy::analysis {

NamedEntries namedEntries(const Program &P, const AnalysisOptions &Options) {
  NamedEntries Found;
  if (Options.ConcurrentEntryPoints.empty())
    return Found;
  Regex Chosen(Options.ConcurrentEntryPoints);
  for (const Routine &R : P.Routines)
    if (R.Original == &R && R.hasCode() && R.Facts.HostOnly &&
        Chosen.match(R.Name))
      Found.insert(&R);
  return Found;
}

static RoutineList functionsForUsers(const Program &P,
                                     const NamedEntries &Named) {
  RoutineList Found = callbacksOf(P);
  for (const Routine &R : P.Routines)
    // Other classes' destructors call that of a member or a base.
    if (R.Original == &R && R.hasCode() && R.Facts.HostOnly && isVisible(R) &&
        (R.Facts.Destructor || isForUsers(R) || Named.contains(&R)))
      Found.push_back(&R);
  return Found;
}

LibraryInterface::LibraryInterface(const Program &P,
                                   const AnalysisOptions &Options)
    : Named(namedEntries(P, Options)), ForUsers(functionsForUsers(P, Named)),
      Lives(livesOf(P, ForUsers)), Globals(P, ForUsers) {
  for (const Routine &R : P.Routines) {
    for (auto [Index, I] : enumerate(R.Facts.Code))
      UsesCudaAtExit |=
          I.Kind == facts::Op::AtExit && (effectsIn(R, Index) & CallsCuda) != 0;
    KnowsOfDevices |= selectsDevice(&R) ||
                      (R.Api && R.Api.Callee->Does == api::Action::GetDevice);
    if (R.Original == &R && R.Facts.Constructor && R.hasCode() &&
        (R.Effects & Allocates) != 0)
      Constructors.try_emplace(R.Owner.string(R.Facts.Class), &R);
    if (R.Original != &R || !R.Facts.HostOnly || (R.Effects & CallsCuda) == 0 ||
        R.Facts.Destructor)
      continue;
    if (!(Options.Library && isVisible(R)) && !Named.contains(&R))
      continue;

    Entries.push_back(&R);
    for (const AccessPath &Written : R.Footprint)
      if (Written.Global && selectsDevice(&R))
        ResetWithDevice.insert(Written.Global);
    if (R.Facts.Class != 0 && !R.Facts.Constructor)
      Methods[R.Owner.string(R.Facts.Class)].push_back(&R);
    if (R.Facts.Class == 0 && onlyReleases(R))
      Releasers[&R.Owner].push_back(&R);
  }
  Callable = Entries;
  for (const Routine *R : ForUsers)
    if (Options.Library && !isVisible(*R) && (R->Effects & CallsCuda) != 0 &&
        !is_contained(Entries, R))
      Callable.push_back(R);
}

RoutineList LibraryInterface::withMethods(const Routine &Entry) const {
  RoutineList Sequence{&Entry};
  if (Entry.Facts.Constructor && (Entry.Effects & Uploads) != 0)
    append_range(Sequence,
                 Methods.lookup(Entry.Owner.string(Entry.Facts.Class)));
  return Sequence;
}

bool LibraryInterface::leavesDeviceToCaller(const Routine &Entry) const {
  if (!KnowsOfDevices || selectsDevice(&Entry))
    return false;
  // A library that drops its state in a set_device of its own wants that
  // called.
  return none_of(Entry.Footprint, [&](const AccessPath &Written) {
    return ResetWithDevice.contains(Written.Global);
  });
}

std::optional<RoutineList>
LibraryInterface::tearDownFor(const Routine &Entry) const {
  if (!UsesCudaAtExit || (Entry.Effects & (Allocates | UsesStreams)) == 0)
    return std::nullopt;
  return Releasers.lookup(&Entry.Owner);
}

RoutineList LibraryInterface::sharedSetUpFor(const Routine &Entry) const {
  auto Locks = [](const Routine *R) {
    return !R->Facts.Constructor &&
           (R->OwnEffects & (OrdersThreads | StartsThreads)) == OrdersThreads;
  };
  if (Entry.Facts.Constructor || onlyReleases(Entry))
    return {};
  bool IsNamed = Named.contains(&Entry);
  for (const Life &Each : Lives)
    if (is_contained(Each.Uses, &Entry) &&
        (IsNamed || any_of(Each.Uses, Locks) || any_of(Each.SetUp, Locks)))
      return RoutineList(make_filter_range(
          Each.SetUp, [&](const Routine *R) { return R != &Entry; }));
  // The library makes the object itself, or calls the method too.
  StringRef Class = Entry.Owner.string(Entry.Facts.Class);
  const Routine *Constructor = Constructors.lookup(Class);
  return Constructor && (IsNamed || (isForUsers(Entry) &&
                                     any_of(Methods.lookup(Class), Locks)))
             ? RoutineList{Constructor}
             : RoutineList();
}

} // namespace cudatidy::analysis
