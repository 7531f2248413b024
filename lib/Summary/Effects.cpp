//===- Effects.cpp - What each function may do ----------------------------===//
//
// The summaries pick the functions worth following, and stand in for those that
// are not followed.
//
//===----------------------------------------------------------------------===//

#include "Summary/Effects.h"
#include "Link/Parallel.h"
#include "Summary/Footprints.h"
#include "Summary/Hazards.h"
#include "Summary/Kernels.h"
#include "Summary/OwnCode.h"
#include "Summary/Regions.h"

using namespace cudatidy::facts;

namespace cudatidy::analysis {
namespace {

/// Hands a set of effects from each function up to all its callers.
void propagate(Program &P, EffectSet Routine::*Set) {
  std::vector<Routine *> Work;
  for (Routine &R : P.Routines)
    if (R.*Set != 0)
      Work.push_back(&R);
  while (!Work.empty()) {
    Routine *Callee = Work.back();
    Work.pop_back();
    for (Routine *Caller : Callee->Callers)
      if ((Callee->*Set & ~(Caller->*Set)) != 0) {
        Caller->*Set |= Callee->*Set;
        Work.push_back(Caller);
      }
  }
}

void summarisePointers(Program &P, const Pointers &Indirect) {
  if (P.LoadsCode)
    P.ByArity[Program::AnyArity] = P.Untyped[Program::AnyArity] =
        Indirect.Named;
  for (const Routine *F : Indirect.Functions)
    if (F->hasCode() && !Indirect.Cast.contains(F))
      P.BySignature[F->Facts.Signature].Functions.insert(F->Original);
  for (auto [In, Closure] : Indirect.Closures)
    for (Reg Index = Closure; Index < In->Facts.Code[Closure].End; ++Index)
      if (const Routine *Callee = calleeOf(*In, In->Facts.Code[Index]))
        P.Routines[Callee->Index].IsStored = true;
  for (bool Grew = true; std::exchange(Grew, false);) {
    auto Add = [&](CallShape Callee, EffectSet Effects) {
      Effects &= ~CallsIndirectly;
      EffectSet &Known = Callee.Signature == 0
                             ? P.Untyped[Callee.Arguments]
                             : P.BySignature[Callee.Signature].Effects;
      Grew |= (Effects & ~Known) != 0;
      Known |= Effects;
      P.ByArity[Callee.Arguments] |= Effects;
    };
    for (const Routine *F : Indirect.Functions)
      Add({Indirect.Cast.contains(F) ? 0 : F->Facts.Signature,
           F->Facts.NumParams},
          effectsOfCall(*F));
    for (auto [In, Closure] : Indirect.Closures)
      Add({static_cast<uint32_t>(In->Facts.Code[Closure].Imm),
           Program::AnyArity},
          effectsIn(*In, Closure));
    // A library's callers, or a plugin, may supply functions of their own.
    for (auto [Caller, Call] : Indirect.Callers)
      Caller->PointerEffects |=
          P.HasMain && (!P.LoadsCode || P.BySignature.contains(Call.Signature))
              ? P.effectsOfPointees(Call)
              : P.effectsOfPointer(Call);
    propagate(P, &Routine::PointerEffects);
  }
}

void findActiveGlobals(Program &P) {
  for (const Variable &V : P.Variables)
    if (const Routine &Code = *V.Owner.Functions[V.Facts.Initialiser];
        !V.Facts.ThreadLocal &&
        (Code.Effects & (CallsCuda | StartsThreads)) != 0 &&
        // It only hands a test to its framework.
        llvm::none_of(Code.Callees,
                      [](const Routine *R) { return R->Facts.IsTest; }))
      P.ActiveGlobals.insert(&V);
}

void findOptions(Program &P) {
  llvm::DenseMap<const Routine *, const Variable *> Initialisers;
  for (const Variable &V : P.Variables)
    if (V.Facts.Initialiser != 0 && !P.ActiveGlobals.contains(&V))
      Initialisers[V.Owner.Functions[V.Facts.Initialiser]] = &V;
  for (Variable &V : P.Variables)
    V.IsOption = !V.isSymbol() &&
                 std::cmp_less_equal(V.Facts.Size, sizeof(int)) &&
                 llvm::any_of(V.Users, [&](const Routine *User) {
                   return Initialisers.lookup_or(User, &V) != &V;
                 });
}

/// Device code may write a symbol, or hand its address on.
void findWrittenSymbols(Program &P) {
  constexpr uint8_t Writes = Overwrites | Updates | Escapes;
  auto Mark = [](Variable &Symbol) {
    Symbol.WrittenByDevice = Symbol.Facts.Lives != Space::Constant &&
                             Symbol.Facts.Lives != Space::Texture;
    Symbol.Escapes |= Symbol.WrittenByDevice;
  };
  for (const Routine &R : P.Routines) {
    auto Name = [&](const Source &Base) {
      if (Base.Root == Source::Symbol)
        R.Owner.Globals[Base.Index]->ReachesDevice = true;
    };
    for (const DeviceCall &Call : R.Facts.DeviceCalls)
      for (const DeviceValue &Argument : Call.Args)
        Name(Argument.Base);
    for (const DeviceUse &Use : R.Facts.Uses) {
      Name(Use.Address.Base);
      if (Use.symbol() != 0 && (Use.How & Writes) != 0)
        Mark(*R.Owner.Globals[Use.symbol()]);
    }
    for (const KernelUse &Each : R.KernelUses)
      if (Each.symbol() && (Each.Use.How & Writes) != 0)
        Mark(*Each.Root);
  }
}

void summariseConduct(const Program &P, Routine &R) {
  R.Works |= (R.Effects & Allocates) != 0;
  for (const Routine *Callee : R.Callees) {
    R.ReadsInput |= Callee->ReadsInput;
    R.Works |= Callee->Works;
  }
  R.NeverReturns = alwaysStops(R, 0);
  findConduct(P, R);
}

} // namespace

void summarise(Program &P, unsigned Jobs) {
  for (Variable &V : P.Variables)
    V.ReachesDevice = V.Escapes =
        V.Facts.LinkName != 0 && V.Owner.Facts.Relocatable && !P.IsClosed;
  const Pointers Indirect = scanOwnCode(P, Jobs);
  for (Routine &R : P.Routines) {
    for (Routine *Overrider : R.Overriders) {
      Overrider->OverridesExported |= R.Facts.Exported;
      Overrider->OverridesForeign |= R.Facts.System;
    }
    R.ReadsInput = (R.Facts.Model & GivesInput) != 0;
    for (Routine *Callee : R.Callees)
      Callee->Callers.push_back(&R);
    R.Effects = R.OwnEffects;
    P.Effects |= R.Effects;
  }
  propagate(P, &Routine::Effects);
  for (Routine &R : P.Routines)
    if ((R.Effects & (OrdersThreads | WaitsForThreads)) == OrdersThreads &&
        mayPoll(R))
      R.Effects |= WaitsForThreads;
  propagate(P, &Routine::Effects);
  summarisePointers(P, Indirect);
  findActiveGlobals(P);
  findOptions(P);
  std::vector<Routine *> Order;
  for (const Routine *R : calleesFirst(P))
    Order.push_back(&P.Routines[R->Index]);
  // No pass reads what another writes.
  std::vector<std::function<void()>> Passes = {
      [&] { llvm::for_each(llvm::make_pointee_range(Order), findFootprint); },
      [&] {
        for (Routine *R : Order)
          summariseConduct(P, *R);
      },
      [&] { P.indexCallees(); }};
  for (const Module &Unit : P.Modules)
    Passes.emplace_back([&] { summariseKernels(P, Unit); });
  inParallel(Passes.size(), Jobs, [&](size_t Index) { Passes[Index](); });
  findWrittenSymbols(P);
}

} // namespace cudatidy::analysis
