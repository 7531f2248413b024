//===- Digests.cpp - Names and hashes that outlast an edit ----------------===//
//
// Each struct is taken apart by a structured binding, so that a new member does
// not compile until it has its say in a digest.
//
//===----------------------------------------------------------------------===//

#include "Analysis/Digests.h"
#include "Link/Parallel.h"
#include "Summary/Regions.h"
#include <map>

using namespace llvm;
using namespace cudatidy::facts;

namespace cudatidy::analysis {

static size_t countPlaces(const Function &F) {
  return 1 + F.Code.size() + F.Uses.size();
}

static Place placeIn(const Routine &R, size_t Number) {
  const Function &F = R.Facts;
  if (Number-- == 0)
    return R.where();
  return R.Owner.place(Number < F.Code.size()
                           ? F.Code[Number].Site
                           : F.Uses[Number - F.Code.size()].Where);
}

std::vector<Place> placesIn(const Routine &R) {
  std::vector<Place> All;
  for (size_t Number = 0; Number < countPlaces(R.Facts); ++Number)
    All.push_back(placeIn(R, Number));
  return All;
}

Keys::Keys(const Program &P, unsigned Jobs) {
  // Overloads and instantiations of a static function have only their order.
  DenseMap<Digest, unsigned> Namesakes;
  Namesakes.reserve(P.Variables.size() + P.Routines.size());
  Routines.reserve(P.Routines.size());
  size_t Places = 1;
  for (const Module &Unit : P.Modules)
    Places += Unit.Facts.Sites.size();
  OfPlace.resize(Places);
  auto NameOf = [](const auto &Thing, const auto &...More) {
    const Module &Unit = Thing.Owner;
    return digestOf(Unit.Facts.Path, Unit.Facts.Target,
                    Unit.string(Thing.Facts.LinkName), Thing.Name, More...);
  };
  auto KeyFor = [&](Digest Name) { return digestOf(Name, Namesakes[Name]++); };
  auto Claim = [&](Place Where, std::pair<uint32_t, uint32_t> Key) {
    if (Where != 0 && OfPlace[Where].first == 0)
      OfPlace[Where] = Key;
  };
  for (const Variable &V : P.Variables) {
    Digest Key = OfVariable[&V] = KeyFor(NameOf(V));
    Variables[Key] = &V;
    Claim(V.where(), {Holders.size(), 0});
    Holders.push_back(Key);
  }
  FirstRoutine = Holders.size();
  Holders.resize(FirstRoutine + P.Routines.size());
  // No two units share a place.
  inParallel(P.Modules.size(), Jobs, [&](size_t Unit) {
    for (const Routine &R : P.routinesOf(P.Modules[Unit])) {
      Holders[FirstRoutine + R.Index] =
          NameOf(R, R.Owner.string(R.Facts.Class), R.Facts.Signature);
      for (uint32_t Number = 0; Number < countPlaces(R.Facts); ++Number)
        Claim(placeIn(R, Number), {FirstRoutine + R.Index, Number});
    }
  });
  for (auto [Key, R] : zip_equal(drop_begin(Holders, FirstRoutine), P.Routines))
    Routines[Key = KeyFor(Key)] = &R;
}

std::optional<Keys::PlaceKey> Keys::of(Place Where) const {
  if (Where != 0 && (Where >= OfPlace.size() || OfPlace[Where].first == 0))
    return std::nullopt;
  return PlaceKey(Holders[OfPlace[Where].first], OfPlace[Where].second);
}

const Routine *Keys::routine(Digest Key) const {
  auto It = Routines.find(Key);
  return It == Routines.end() ? nullptr : It->second;
}

const Variable *Keys::variable(Digest Key) const {
  auto It = Variables.find(Key);
  return It == Variables.end() ? nullptr : It->second;
}

std::optional<Place> Keys::place(PlaceKey Key) const {
  auto [Holder, Number] = Key;
  if (Holder == 0)
    return 0;
  if (const Routine *R = routine(Holder); R && Number < countPlaces(R->Facts))
    return placeIn(*R, Number);
  if (const Variable *V = variable(Holder))
    return V->where();
  return std::nullopt;
}

static auto traitsOf(const Unit &U) {
  return std::tie(U.IsCuda, U.Relocatable, U.HasErrors);
}

static RefKind refOf(const Instr &I) {
  return OpShapes[static_cast<size_t>(I.Kind)].Ref;
}

Digests::Digests(const Program &P, const Keys &Names)
    : P(P), Names(Names), Own(P.Routines.size()), Around(P.Routines.size()) {
  for (const Variable &V : P.Variables)
    OfVariable[&V] = declarationOf(V);
  for (const auto &[Signature, Targets] : P.BySignature)
    OfSignature[Signature] = pointeesOf(Targets);
  Common = wholeProgram();
}

Digest Digests::recall(Table &Known, const Routine &R,
                       Digest (Digests::*Compute)(const Routine &)
                           const) const {
  // Two threads that ask at once store the same number.
  if (Known[R.Index] == 0)
    Known[R.Index] = (this->*Compute)(R);
  return Known[R.Index];
}

Digest Digests::codeOf(const Routine &R) const {
  // The device side counts through the summaries of kernels.
  const auto &[LinkName, Name, Where, Class, NumParams, WritableParams,
               Signature, PointerParams, StreamParams, Objects, Model, System,
               HostOnly, Exported, Constructor, Destructor, OnlyReports,
               ReturnsStatus, IsTest, Truncated, Body, Operands, HasDeviceBody,
               IsKernel, Uses, DeviceCalls] = R.Facts;
  const Module &Unit = R.Owner;
  Hasher H;
  H.add(Names.of(&R), traitsOf(Unit.Facts), NumParams, WritableParams,
        PointerParams, StreamParams, Objects, Model, System, HostOnly, Exported,
        Constructor, Destructor, OnlyReports, ReturnsStatus, IsTest, Truncated,
        StringRef(reinterpret_cast<const char *>(Operands.data()),
                  Operands.size() * sizeof(Reg)),
        HasDeviceBody, IsKernel);
  for (const Instr &I : Body) {
    // Which instructions share a place matters, and not where that is.
    uint64_t Where =
        I.Site == 0
            ? 0
            : Names.of(Unit.place(I.Site)).value_or(Keys::PlaceKey()).second;
    // There are millions of them, so their fields share words.
    H.add(uint64_t{I.End} << 32 | uint64_t{I.NumOperands} << 16 |
              uint64_t{I.Flags} << 8 | static_cast<uint8_t>(I.Kind),
          I.Imm, Where << 32 | (refOf(I) == RefKind::None ? I.Ref : 0));
    switch (refOf(I)) {
    case RefKind::None:
      break;
    case RefKind::String:
      H.add(Unit.string(I.Ref));
      break;
    case RefKind::Global:
      H.add(Names.of(Unit.Globals[I.Ref]));
      break;
    case RefKind::Function:
      H.add(Names.of(Unit.Functions[I.Ref]));
      break;
    case RefKind::Class:
      for (auto [Method, By, Offset] : Unit.Facts.Classes[I.Ref].Overrides)
        H.add(Names.of(Unit.Functions[Method]), Names.of(Unit.Functions[By]),
              Offset);
      for (auto [Signature, Offset] : Unit.Facts.Classes[I.Ref].Ancestors)
        H.add(Signature, Offset);
      break;
    case RefKind::CallText: {
      // Only findings carry cures.
      const auto &[Arguments, SymbolIsString, OffsetIsDirection, Count,
                   PerThreadStream, Cures] = Unit.Facts.Calls[I.Ref];
      H.add(SymbolIsString, OffsetIsDirection, Count, PerThreadStream);
      for (StringId Argument : Arguments)
        H.add(Unit.string(Argument));
      break;
    }
    }
  }
  return H.result();
}

Digest Digests::declarationOf(const Variable &V) const {
  const auto &[Facts, Unit, Name, Users, IsOwnBuffer, Escapes, WrittenByDevice,
               ReachesDevice, IsOption, IsAssigned] = V;
  const auto &[LinkName, NameId, Where, Lives, Size, ElementSize, Initialiser,
               Defined, HasInitialValue, Const, ThreadLocal, HoldsPointers] =
      Facts;
  const Routine &First = *Unit.Functions[Initialiser];
  Hasher H;
  H.add(Names.of(&V), traitsOf(Unit.Facts), IsOwnBuffer, Escapes,
        WrittenByDevice, ReachesDevice, IsOption, IsAssigned, Lives, Size,
        ElementSize, codeOf(First), First.Effects, First.PointerEffects,
        Defined, HasInitialValue, Const, ThreadLocal, HoldsPointers);
  for (const Routine *User : Users)
    H.add(Names.of(User));
  // Its place tells whether two files' symbols are instances of one.
  if (V.isSymbol())
    H.add(P.locate(V.where()));
  return H.result();
}

Digest Digests::summaryOf(const Routine &R) const {
  // The call graph counts through routes, and through wholeProgram().
  const auto &[Facts, Unit, Index, Name, Api, Original, NextCopy, Overriders,
               OfClass, Callees, Callers, Footprint, Returns, Conduct, Uses,
               Namesakes, OwnEffects, Effects, PointerEffects, Foreign,
               OfToolkit, Repeated, AddressTaken, IsStored, ReadsInput,
               NeverReturns, Works, OverridesExported, OverridesForeign,
               KernelUses] = R;
  Hasher H;
  H.add(codeOf(R), static_cast<bool>(Api), Names.of(Original),
        Conduct ? Conduct->Causes : 0, Namesakes.size(), R.isInert(),
        OwnEffects, Effects, PointerEffects, Foreign, OfToolkit, Repeated,
        AddressTaken, IsStored, ReadsInput, NeverReturns, Works,
        OverridesExported, OverridesForeign, Returns.has_value(),
        stepsToFollow(P, R));
  auto AddPath = [&](const AccessPath &Path) {
    const auto &[Global, Param, Depth, Through, Exact, Offset, Size] = Path;
    H.add(OfVariable.lookup(Global), Param, Depth, Through, Exact, Offset,
          Size);
  };
  for_each(Footprint, AddPath);
  if (Returns)
    AddPath(*Returns);
  if (auto [Holder, Class] = OfClass; Holder)
    for (auto [Method, By, Offset] : Holder->Facts.Classes[Class].Overrides)
      H.add(Names.of(Holder->Functions[By]), Offset);
  for (const auto &[Use, Root, Where] : KernelUses) {
    const auto &[Address, Size, How, When, Site] = Use;
    H.add(Address, Size, How, When, OfVariable.lookup(Root),
          Names.of(Where).value_or(Keys::PlaceKey()));
  }
  return H.result();
}

Digest Digests::pointeesOf(const Program::Pointees &Targets) const {
  Hasher H;
  H.add(Targets.Effects);
  for (const Routine *Target : Targets.Functions)
    H.add(own(Target));
  return H.result();
}

Digest Digests::neighboursOf(const Routine &R) const {
  const Module &Unit = R.Owner;
  Hasher H;
  H.add(own(&R));
  for (const Instr &I : R.Facts.Code) {
    if (I.Kind == Op::Call)
      H.add(OfSignature.lookup(I.Imm));
    if (refOf(I) == RefKind::Global)
      H.add(of(*Unit.Globals[I.Ref]));
    if (refOf(I) == RefKind::Class)
      for (const Override &O : Unit.Facts.Classes[I.Ref].Overrides)
        H.add(own(Unit.Functions[O.By]));
    if (refOf(I) != RefKind::Function)
      continue;
    H.add(own(Unit.Functions[I.Ref]));
    for (const Routine *Overrider : Unit.Functions[I.Ref]->Overriders)
      H.add(own(Overrider));
  }
  return H.result();
}

Digest Digests::layoutOf(StringRef File) const {
  // In a sum, the order in which a unit meets its headers does not count.
  Digest Sum = 0;
  for (const Module &Unit : P.Modules) {
    const auto &Strings = Unit.Facts.Strings;
    size_t Id = find(Strings, File) - Strings.begin();
    if (Id == Strings.size())
      continue;
    for (const auto &[In, Line, Column, Holder, InMacro] : Unit.Facts.Sites)
      if (In == Id)
        Sum += digestOf(Line, Column, Names.of(Unit.Functions[Holder]),
                        Unit.Facts.Sites[InMacro].Line);
    for (const CallText &Call : Unit.Facts.Calls)
      for (const auto &[For, Edits] : Call.Cures)
        if (is_contained(map_range(Edits, std::mem_fn(&Edit::File)), File))
          Sum += digestOf(For, Edits);
  }
  return Sum;
}

Digest Digests::wholeProgram() const {
  Hasher H;
  H.add(P.Effects, P.HasMain, P.IsClosed, P.LoadsCode, OfSignature.lookup(0));
  for (const auto *Table : {&P.ByArity, &P.Untyped})
    H.add(std::map<uint32_t, EffectSet>(Table->begin(), Table->end()));
  // The rules ask by which calls an upload that has not run might be reached.
  SetVector<const Routine *> Above;
  for (const Variable &V : P.Variables)
    if (V.isSymbol())
      Above.insert(V.Users.begin(), V.Users.end());
  for (size_t Next = 0; Next < Above.size(); ++Next) {
    const Routine &R = *Above[Next];
    H.add(Names.of(&R), Names.of(R.Original), R.Effects & Uploads,
          R.AddressTaken);
    for (const Routine *Caller : R.Callers)
      H.add(Names.of(Caller));
    Above.insert(R.Callers.begin(), R.Callers.end());
  }
  return H.result();
}

} // namespace cudatidy::analysis
