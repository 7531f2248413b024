//===- Linker.cpp - Binds references to definitions -----------------------===//
//
// The units may belong to several programs, and no link command is known. Among
// like-named definitions a reference takes the nearest; if that is not clear,
// it stays unbound.
//
//===----------------------------------------------------------------------===//

#include "Link/Linker.h"
#include "Link/UnseenCode.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace cudatidy::analysis {
namespace {

template <class Entity> bool haveSameSource(const Entity &A, const Entity &B) {
  const facts::Site &First = A.Owner.Facts.Sites[A.Facts.Where];
  const facts::Site &Second = B.Owner.Facts.Sites[B.Facts.Where];
  return First.Line == Second.Line &&
         A.Owner.string(First.File) == B.Owner.string(Second.File);
}

/// How likely two units are to be linked together; negative if they cannot be.
int nearness(const Module &From, const Module &To) {
  StringRef Here = From.Facts.Path;
  StringRef There = To.Facts.Path;
  if (From.Main && To.Main)
    return -1;
  int Shared = 0;
  for (auto [A, B] :
       zip(make_range(sys::path::begin(Here), sys::path::end(Here)),
           make_range(sys::path::begin(There), sys::path::end(There)))) {
    if (A != B)
      break;
    ++Shared;
  }
  constexpr int SameTarget = 1000;
  return !From.Facts.Target.empty() && From.Facts.Target == To.Facts.Target
             ? SameTarget + Shared
             : Shared;
}

template <class Entity> class Definitions {
public:
  /// Gives the first definition with the same name and source.
  Entity *add(Entity &E, bool MayRepeat) {
    auto &Named = ByName[E.Owner.string(E.Facts.LinkName)];
    if (MayRepeat)
      for (Entity *Other : Named)
        if (haveSameSource(E, *Other))
          return Other;
    Named.push_back(&E);
    return &E;
  }

  ArrayRef<Entity *> named(const Entity &Reference) const {
    auto It = ByName.find(Reference.Owner.string(Reference.Facts.LinkName));
    return It == ByName.end() ? ArrayRef<Entity *>() : It->second;
  }

  Entity *find(const Entity &Reference) const {
    if (Reference.Facts.LinkName == 0)
      return nullptr;
    Entity *Best = nullptr;
    int BestNearness = -1;
    bool Tied = false;
    for (Entity *Candidate : named(Reference)) {
      int Nearness = nearness(Reference.Owner, Candidate->Owner);
      if (Nearness > BestNearness) {
        Best = Candidate;
        BestNearness = Nearness;
        Tied = false;
      } else if (Best && Nearness == BestNearness) {
        Tied |= !haveSameSource(*Best, *Candidate);
      }
    }
    return Tied ? nullptr : Best;
  }

private:
  StringMap<SmallVector<Entity *, 1>> ByName;
};

/// Whether a header holds the definition, so that many units may repeat it.
template <class Entity> bool isInHeader(const Entity &E) {
  const facts::Unit &Unit = E.Owner.Facts;
  return Unit.Strings[Unit.Sites[E.Facts.Where].File] != Unit.Path;
}

bool isDefined(const Routine &R) {
  return !R.Facts.Code.empty() || R.Facts.HasDeviceBody;
}

/// Device code that calls into another unit needs -rdc. If the flags lack it,
/// they are not the build's own.
bool needsRelocation(const Module &M, const Definitions<Routine> &Functions) {
  return !M.Facts.Relocatable && any_of(M.Facts.Functions, [&](const auto &F) {
    return F.Code.empty() && any_of(F.DeviceCalls, [&](const auto &Call) {
             const Routine &Callee = *M.Functions[Call.Callee];
             const Routine *Found =
                 isDefined(Callee) ? nullptr : Functions.find(Callee);
             return Found && Found->Facts.HasDeviceBody && !isInHeader(*Found);
           });
  });
}

/// Whether it is declared where packages are installed, and the unit is not.
bool isInstalled(const Routine &R) {
  StringRef Header = R.Owner.string(R.Owner.Facts.Sites[R.Facts.Where].File);
  return any_of(std::array{"/usr/", "/opt/"}, [&](StringRef Prefix) {
    return Header.starts_with(Prefix) &&
           !R.Owner.Facts.Path.starts_with(Prefix);
  });
}

void classifyUndefined(Program &P, const Definitions<Routine> &Functions,
                       bool WholeBuild) {
  P.IsClosed = P.HasMain =
      any_of(P.Modules, [](const Module &M) { return M.Main; });
  for (Routine &R : P.Routines) {
    bool Missing = !isDefined(R) && !R.Api && Functions.named(R).empty();
    if (!isDefined(R) && R.Facts.LinkName != 0)
      append_range(R.Namesakes, Functions.named(R));
    R.Foreign =
        R.Facts.System ||
        (Missing && (WholeBuild || R.Facts.Model != 0 || isInstalled(R)));
    R.OfToolkit =
        api::isCudaFunction(R.Name) && (R.Facts.System || isInstalled(R));
    P.IsClosed &=
        R.Foreign || !Missing || R.Name.empty() || !R.Overriders.empty();
    P.LoadsCode |= looksUpCode(R.Name);
  }
}

void addModule(Program &P, const facts::Unit &Unit, Place FirstPlace) {
  Module &M = P.Modules.emplace_back(
      Module{Unit, FirstPlace, static_cast<unsigned>(P.Routines.size())});
  for (const facts::Function &F : Unit.Functions) {
    auto Index = static_cast<unsigned>(P.Routines.size());
    Routine &R =
        P.Routines.emplace_back(Routine{F, M, Index, M.string(F.Name)});
    R.Original = &R;
    if (F.System || F.Code.empty() || isInHeader(R))
      R.Api = api::lookup(R.Name);
    if (R.Name == "main" && R.hasCode() && F.LinkName != 0)
      M.Main = &R;
    M.Functions.push_back(&R);
  }
  for (const facts::Global &G : Unit.Globals)
    M.Globals.push_back(
        &P.Variables.emplace_back(Variable{G, M, M.string(G.Name)}));
}

void linkOverriders(Program &P) {
  StringMap<SmallSetVector<Routine *, 1>> ByMethod;
  for (const Module &M : P.Modules)
    for (auto [Index, Class] : enumerate(M.Facts.Classes))
      for (const facts::Override &O : Class.Overrides) {
        Routine *By = M.Functions[O.By]->Original;
        if (O.Offset == 0 && !By->OfClass.first)
          By->OfClass = {&M, Index};
        if (facts::StringId Name = M.Facts.Functions[O.Method].LinkName)
          ByMethod[M.string(Name)].insert(By);
        else if (!is_contained(M.Functions[O.Method]->Overriders, By))
          M.Functions[O.Method]->Overriders.push_back(By);
      }
  for (Routine &R : P.Routines)
    if (auto It = ByMethod.find(R.Owner.string(R.Facts.LinkName));
        It != ByMethod.end())
      R.Overriders.assign(It->second.begin(), It->second.end());
}

} // namespace

void link(Program &P, ArrayRef<facts::Unit> Units, bool WholeBuild) {
  assert(P.Modules.empty() && "a program is linked once");
  Place Next = 0;
  for (const facts::Unit &Unit : Units) {
    addModule(P, Unit, Next);
    Next += Unit.Sites.size();
  }

  Definitions<Routine> Functions;
  for (Routine &R : P.Routines)
    if (R.Facts.LinkName != 0 && isDefined(R) && &R != R.Owner.Main) {
      R.Original = Functions.add(R, isInHeader(R));
      if (R.Original == &R)
        continue;
      R.Repeated = R.Original->Repeated = true;
      R.NextCopy = std::exchange(R.Original->NextCopy, &R);
    }

  // Without -rdc, a unit has its own instance even of an extern symbol.
  bool AllRelocatable = any_of(P.Modules, [&](const Module &M) {
    return needsRelocation(M, Functions);
  });
  auto IsPrivate = [&](const Variable &V) {
    return V.isSymbol() && !V.Owner.Facts.Relocatable && !AllRelocatable;
  };
  Definitions<Variable> Globals;
  for (Module &M : P.Modules)
    for (Variable *&V : M.Globals) {
      if (V->Facts.LinkName == 0 || !V->Facts.Defined)
        continue;
      V = Globals.add(*V, isInHeader(*V) && !IsPrivate(*V));
    }

  // A symbol is one variable even if the file that defines it is left out.
  StringMap<Variable *> Undefined;
  for (Module &M : P.Modules) {
    for (Routine *&R : M.Functions)
      if (Routine *Found =
              isDefined(*R) || R->Api ? nullptr : Functions.find(*R))
        R = Found;
    for (Variable *&V : M.Globals) {
      if (V->Facts.Defined || IsPrivate(*V))
        continue;
      if (Variable *Found = Globals.find(*V))
        V = Found;
      else if (V->isSymbol() && V->Facts.LinkName != 0)
        V = Undefined.try_emplace(M.string(V->Facts.LinkName), V).first->second;
    }
  }
  linkOverriders(P);
  classifyUndefined(P, Functions, WholeBuild);
}

} // namespace cudatidy::analysis
