//===- RaceRule.cpp - cuda-symbol-race ------------------------------------===//
//
// A race has three parts: an upload, a read that depends on it, and another
// write, of other bytes, that can land between the two.
//
//===----------------------------------------------------------------------===//

#include "Analysis/TraceRules.h"

using namespace llvm;
using namespace cudatidy::facts;

namespace cudatidy::analysis {
namespace {

bool isOverwrite(const Access &A) {
  return (A.How & Overwrites) != 0 && !A.Part.Anywhere;
}

class RaceCheck {
public:
  RaceCheck(Run &R, const Variable &Symbol, AccessList All)
      : R(R), Symbol(Symbol), All(All), Name(quoted(Symbol.Name)) {
    for (const Access *A : All) {
      if (isOverwrite(*A))
        Writes.push_back(A);
      Evolves |= (A->How & Updates) != 0;
    }
  }

  void run() {
    for (auto [Index, Read] : enumerate(All)) {
      if ((Read->How & Reads) == 0 || !R.T.of(*Read).isEvidence())
        continue;
      for (const Access *Write : dependencies(Index)) {
        if (!R.spend(Writes.size()))
          return;
        checkArrival(*Write, *Read);
        for (const Access *Intruder : Writes)
          check(*Write, *Read, *Intruder);
      }
    }
  }

private:
  /// The latest writes before a read. If the thread has read since the earlier
  /// ones, those filled other slots, which this read is taken not to use.
  SmallVector<const Access *, 2> dependencies(size_t Index) const {
    const Access &Read = *All[Index];
    ThreadId Reader = R.T.of(Read).Thread;
    SmallVector<const Access *, 2> Found;
    constexpr size_t MaxFound = 8;
    for (const Access *A : reverse(All.take_front(Index))) {
      if (!R.spend(1) || Found.size() == MaxFound)
        break;
      if (!R.Order.hostBefore(A->When, Read.When) ||
          R.sameInstance(*A, Read) == Answer::No)
        continue;
      if (!isOverwrite(*A)) {
        if (!Found.empty() && (A->How & Reads) != 0 &&
            R.T.of(*A).Thread == Reader && A->By == Read.By)
          break;
      } else if (overlap(A->Part, Read.Part) != Answer::No &&
                 areCompatible(R.T.of(*A).On, R.T.of(Read).On) &&
                 none_of(Found, [&](const Access *Later) {
                   return overlap(Later->Part, A->Part) != Answer::No;
                 })) {
        Found.push_back(A);
      }
    }
    erase_if(Found, [&](const Access *Write) {
      return R.sameInstance(*Write, Read) != Answer::Yes ||
             ((Read.How & InAlternative) != 0 && isSuperseded(*Write, Read));
    });
    return Found;
  }

  /// Whether the reader has launched since the write, and then filled another
  /// symbol. A kernel that picks one of several then reads that other one.
  bool isSuperseded(const Access &Write, const Access &Read) const {
    bool Launched = false;
    for (const Access *A = &Write; A != &Read; ++A) {
      if (!A->Symbol || R.T.of(*A).Thread != R.T.of(Read).Thread)
        continue;
      Launched |= A->By == Access::Kernel;
      if (Launched && A->By != Access::Kernel && isOverwrite(*A))
        return true;
    }
    return false;
  }

  Place blame(const Access &Culprit) const {
    return placeOf(Culprit.NamedBy ? Culprit.NamedBy : R.T.of(Culprit).At);
  }
  bool isReported(const Access &Culprit) const {
    return Reported.contains(blame(Culprit));
  }

  Draft start(const Access &Culprit, const Twine &Message) {
    Place Where = blame(Culprit);
    Reported.insert(Where);
    Draft D(R.Out.P, Rule::SymbolRace, Where, Symbol.Name, Message);
    const Event &E = R.T.of(Culprit);
    R.tell(D, Culprit.When, placeOf(E.At) == Where ? "" : "the write is here");
    return D;
  }

  void checkArrival(const Access &Write, const Access &Read) {
    // Each write of a kernel may be conditional, so its order is its own
    // affair.
    if (Write.By != Access::Copy || R.Order.doneBefore(Write.When, Read.When) ||
        isReported(Write) || !R.canHappen({Write.When, Read.When}))
      return;
    // A thread that repeats an upload finds the first one in place.
    if (any_of(Writes, [&](const Access *Twin) {
          return Twin->Fingerprint == Write.Fingerprint &&
                 R.Order.doneBefore(Twin->When, Read.When);
        }))
      return;
    Draft D =
        start(Write, "this write of " + Name + " can arrive after " +
                         agentOf(R.T, Read) +
                         " has read the old value, because nothing orders "
                         "their streams; use one stream, or make the second "
                         "wait for an event");
    R.tellStream(D, Write.When);
    R.tellAccess(D, Read, "reads", Name);
    R.tellStream(D, Read.When);
    R.Out.add(std::move(D));
  }

  void check(const Access &Write, const Access &Read, const Access &Intruder) {
    if (Intruder.When == Write.When || Intruder.When == Read.When ||
        overlap(Intruder.Part, Write.Part) != Answer::Yes ||
        overlap(Intruder.Part, Read.Part) == Answer::No ||
        (!Evolves && Intruder.Fingerprint == Write.Fingerprint &&
         Intruder.Part.Offset == Write.Part.Offset) ||
        // What a kernel leaves for another is scratch, whose use is not known.
        (Intruder.By == Access::Kernel && Read.By == Access::Kernel &&
         Write.By != Access::Kernel) ||
        R.sameInstance(Intruder, Read) != Answer::Yes)
      return;
    Gap Why = findGap(R, Write, Read, Intruder);
    if (Why == Gap::None || isReported(Intruder) ||
        !R.canHappen({Write.When, Read.When, Intruder.When}) ||
        R.resetBetween(std::min(Write.When, Intruder.When), *Read.Instance,
                       std::max(Read.When, Intruder.When)) != 0)
      return;
    report(Write, Read, Intruder, Why);
  }

  void report(const Access &Write, const Access &Read, const Access &Intruder,
              Gap Why) {
    bool Alone = R.T.of(Intruder).Thread == R.T.of(Read).Thread;
    std::string Reader = Read.By == Access::Kernel
                             ? agentOf(R.T, Read) + " has finished reading it"
                             : "it is read back";
    std::string Hold =
        Read.By == Access::Kernel
            ? "hold one lock from the upload until the kernel is done"
            : "hold one lock from the write through the read-back";
    StringRef Instead = Read.By == Access::Kernel
                            ? "pass the value as a kernel argument"
                            : "give each thread memory of its own";
    if (Symbol.Facts.Lives == Space::Texture)
      Instead = "use a texture object";
    StringRef Because = "";
    if (Why == Gap::OtherLock)
      Because = ", because the two lock different mutexes";
    else if (Why == Gap::LockReleased)
      Because = ", because the lock is not held all the while";
    else if (Why == Gap::Streams)
      Because = ", because nothing orders their streams";
    if (Why == Gap::Streams && (Alone || !R.T.of(Read).Locks))
      Hold = "wait for the earlier work before writing again";

    Draft D = start(Intruder,
                    (Alone ? "this can overwrite " + Name + " before "
                           : "this can overwrite another thread's value of " +
                                 Name + " before ") +
                        Reader + Because + "; " + Instead + ", or " + Hold);
    auto Details = [&](const Access &A) {
      R.tellLocks(D, A.When);
      if (Why == Gap::Streams)
        R.tellStream(D, A.When);
    };
    Details(Intruder);
    R.tellAccess(D, Write,
                 Symbol.Facts.Lives == Space::Texture ? "binds" : "writes",
                 Name);
    R.tellLocks(D, Write.When);
    R.tellAccess(D, Read, "reads", Name);
    Details(Read);
    R.Out.add(std::move(D));
  }

  Run &R;
  const Variable &Symbol;
  AccessList All;
  const std::string Name;
  std::vector<const Access *> Writes;
  /// Kernels change it, so writing the first value again undoes their work.
  bool Evolves = false;
  DenseSet<Place> Reported;
};

} // namespace

void checkSymbolRaces(Run &R) {
  for (const auto &[Symbol, Accesses] : R.BySymbol)
    RaceCheck(R, *Symbol, Accesses).run();
}

} // namespace cudatidy::analysis
