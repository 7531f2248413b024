//===- UnitInstanceRule.cpp - cuda-symbol-instance, for units -------------===//
//
// One declaration gives each unit an instance of its own if it is static, or if
// device code is not relocatable. It is a fault when one unit uploads to its
// instance while a kernel reads another, which nothing ever writes.
//
//===----------------------------------------------------------------------===//

#include "Analysis/TraceRules.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/Support/Path.h"

using namespace llvm;
using namespace cudatidy::facts;

namespace cudatidy::analysis {
namespace {

struct DeviceUse {
  const Routine *Kernel = nullptr;
  Place Read = 0;
  bool Written = false;
};

DenseMap<const Variable *, DeviceUse> findDeviceUses(const Program &P) {
  DenseMap<const Variable *, DeviceUse> Uses;
  for (const Routine &R : P.Routines) {
    for (const SymbolUse &Use : R.Facts.Uses)
      Uses[R.Owner.Globals[Use.Symbol]].Written |=
          (Use.How & (Overwrites | Updates | Escapes)) != 0;
    if (R.hasCode() || R.Callers.empty() || !R.Facts.HasDeviceBody)
      continue;
    for (const KernelUse &U : P.symbolsUsedBy(R))
      if (DeviceUse &Known = Uses[U.Symbol];
          !Known.Kernel && (U.Use->How & Reads) != 0) {
        Known.Kernel = &R;
        Known.Read = U.Where;
      }
  }
  return Uses;
}

/// Tells which units are linked into one program.
class Linkage {
public:
  explicit Linkage(const Program &P) : P(P) {}

  bool together(const Module &A, const Module &B) {
    if (!Ready)
      findPrograms();
    ArrayRef<const Module *> First = Programs[&A];
    if (any_of(Programs.lookup(&B),
               [&](const Module *Main) { return is_contained(First, Main); }))
      return true;
    return First.empty() && Programs.lookup(&B).empty() &&
           A.Facts.Target == B.Facts.Target && A.Facts.Path != B.Facts.Path;
  }

private:
  void findPrograms() {
    Ready = true;
    for (const Module &M : P.Modules)
      if (M.Main)
        for (const Routine *R : Program::reachableFrom(*M.Main))
          if (auto &Mains = Programs[&R->Owner];
              Mains.empty() || Mains.back() != &M)
            Mains.push_back(&M);
  }

  const Program &P;
  bool Ready = false;
  DenseMap<const Module *, SmallVector<const Module *, 1>> Programs;
};

/// A static helper that its unit never calls writes nothing.
bool isNamedByLiveCode(const Variable &V) {
  return any_of(V.Users, [](const Routine *User) {
    return !User->Callers.empty() || User->Facts.LinkName != 0 ||
           User->Name == "lambda";
  });
}

bool areInstancesOfOne(const Program &P, const Variable &A, const Variable &B) {
  if (A.Facts.LinkName != 0 && (!A.Facts.Defined || !B.Facts.Defined))
    return A.Owner.string(A.Facts.LinkName) == B.Owner.string(B.Facts.LinkName);
  return P.locate(A.where()) == P.locate(B.where());
}

void report(Reporter &Out, const Variable &Written, Place Upload,
            const Variable &Read, const DeviceUse &Use) {
  auto FileOf = [](const Variable &V) {
    return sys::path::filename(V.Owner.Facts.Path);
  };
  bool IsStatic = Read.Facts.LinkName == 0;
  Draft D(Out.P, Rule::SymbolInstance, Upload, Written.Name,
          "this writes the instance of " + quoted(Written.Name) + " in " +
              FileOf(Written) + ", but kernel " + quoted(Use.Kernel->Name) +
              " reads the one in " + FileOf(Read) + ", which nothing writes; " +
              "upload it from that file, or " +
              (IsStatic ? "make it extern and build with -rdc=true"
                        : "build with -rdc=true"));
  D.note(Written.where(),
         IsStatic ? "this declaration gives each file its own instance"
                  : "without -rdc=true, each file has its own instance");
  D.note(Use.Read, "the device code reads the other instance here");
  Out.add(std::move(D));
}

} // namespace

void checkUnitInstances(Reporter &Out) {
  const Program &P = Out.P;
  if (P.Modules.size() < 2)
    return;
  DenseMap<const Variable *, DeviceUse> Uses = findDeviceUses(P);
  StringMap<SmallVector<const Variable *, 1>> Uploaded;
  for (const Variable &V : P.Variables)
    if (Out.Uploads.contains(&V))
      Uploaded[V.Name].push_back(&V);

  Linkage Linked(P);
  for (const Variable &Read : P.Variables) {
    DeviceUse Use = Uses.lookup(&Read);
    if (!Use.Kernel || Use.Written || Read.Facts.Lives == Space::Managed ||
        Read.Facts.Const || Read.Owner.Facts.HasErrors ||
        isNamedByLiveCode(Read))
      continue;
    for (const Variable *Written : Uploaded.lookup(Read.Name)) {
      // Where both are read, an initial value may be all that the second needs.
      if (&Written->Owner == &Read.Owner ||
          (Read.Facts.HasInitialValue && Uses.lookup(Written).Kernel) ||
          !isNamedByLiveCode(*Written) ||
          !areInstancesOfOne(P, *Written, Read) ||
          !Linked.together(Written->Owner, Read.Owner))
        continue;
      report(Out, *Written, Out.Uploads.lookup(Written), Read, Use);
      break;
    }
  }
}

} // namespace cudatidy::analysis
