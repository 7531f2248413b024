//===- FileInstances.cpp - Symbols that each file has a copy of -----------===//

#include "Support/FileInstances.h"
#include "llvm/ADT/StringMap.h"

using namespace llvm;
using namespace cudatidy::facts;

namespace cudatidy::analysis {
namespace {

struct Reader {
  const Routine *Kernel = nullptr;
  Place Read = 0;
};

/// For each symbol, the first kernel that is launched and reads it.
DenseMap<const Variable *, Reader> findReaders(const Program &P) {
  DenseMap<const Variable *, Reader> Readers;
  for (const Routine &R : P.Routines)
    for (const KernelUse &U : R.KernelUses)
      if (!R.Callers.empty() && U.symbol() && (U.Use.How & Reads) != 0)
        Readers.try_emplace(U.symbol(), Reader{&R, U.Where});
  return Readers;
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
        for (const Routine *R : P.reachableFrom(M.Main))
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
           User->isLambda();
  });
}

} // namespace

bool areInstancesOfOne(const Program &P, const Variable &A, const Variable &B) {
  if (A.Facts.LinkName != 0 && (!A.Facts.Defined || !B.Facts.Defined))
    return A.Owner.string(A.Facts.LinkName) == B.Owner.string(B.Facts.LinkName);
  return P.locate(A.where()) == P.locate(B.where());
}

std::vector<UnwrittenInstance>
findUnwrittenInstances(const Program &P,
                       function_ref<bool(const Variable &)> IsUploaded) {
  std::vector<UnwrittenInstance> Found;
  if (P.Modules.size() < 2)
    return Found;
  DenseMap<const Variable *, Reader> Uses = findReaders(P);
  StringMap<SmallVector<const Variable *, 1>> Uploaded;
  for (const Variable &V : P.Variables)
    if (IsUploaded(V))
      Uploaded[V.Name].push_back(&V);

  Linkage Linked(P);
  for (const Variable &Read : P.Variables) {
    Reader Use = Uses.lookup(&Read);
    if (!Use.Kernel || Read.WrittenByDevice ||
        Read.Facts.Lives == Space::Managed || Read.Facts.Const ||
        Read.Owner.Facts.HasErrors || isNamedByLiveCode(Read))
      continue;
    for (const Variable *Written : Uploaded.lookup(Read.Name)) {
      // Where both are read, an initial value may be all that the second needs.
      if (&Written->Owner == &Read.Owner ||
          (Read.Facts.HasInitialValue && Uses.lookup(Written).Kernel) ||
          !isNamedByLiveCode(*Written) ||
          !areInstancesOfOne(P, *Written, Read) ||
          !Linked.together(Written->Owner, Read.Owner))
        continue;
      Found.push_back({&Read, Written, Use.Kernel, Use.Read});
      break;
    }
  }
  return Found;
}

} // namespace cudatidy::analysis
