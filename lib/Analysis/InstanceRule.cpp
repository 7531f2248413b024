//===- InstanceRule.cpp - cuda-symbol-instance, for contexts --------------===//

#include "Analysis/TraceRules.h"

using namespace llvm;
using namespace cudatidy::facts;

namespace cudatidy::analysis {
namespace {

class InstanceCheck {
public:
  InstanceCheck(Run &R, const Variable &Symbol, AccessList All)
      : R(R), Symbol(Symbol), All(All), Name(quoted(Symbol.Name)) {}

  void run() {
    DenseSet<Place> Reported;
    for (const Access *Read : All) {
      Place Where = placeOf(R.T.of(*Read).At);
      if ((Read->How & Reads) == 0 || Reported.contains(Where) ||
          !R.spend(All.size()))
        continue;
      if (const Access *Write = strandedWrite(*Read)) {
        Reported.insert(Where);
        report(*Write, *Read);
      }
    }
  }

private:
  EventId resetAfter(const Access &Write, const Access &Read) const {
    return R.resetBetween(Write.When, *Write.Instance, Read.When);
  }

  /// A write that went to another instance, if none can have gone to the
  /// read's.
  const Access *strandedWrite(const Access &Read) const {
    const Access *Found = nullptr;
    for (const Access *A : All) {
      // An address that was handed out may be written through, unseen.
      bool MayWrite =
          (A->How & (Overwrites | Updates | Escapes)) != 0 || A->How == 0;
      bool CountsOn = A->By == Access::Kernel && Read.By == Access::Kernel &&
                      (A->How & Reads) != 0 && A->InKernel == Read.InKernel;
      if (!MayWrite || CountsOn || R.Order.hostBefore(Read.When, A->When))
        continue;
      if (R.sameInstance(*A, Read) != Answer::No && resetAfter(*A, Read) == 0)
        return nullptr;
      bool Meant = A->By == Access::Kernel
                       ? Read.By != Access::Kernel &&
                             (A->How & (Overwrites | Updates)) != 0
                       : (A->How & Overwrites) != 0;
      if (Meant && A->When < Read.When &&
          overlap(A->Part, Read.Part) != Answer::No &&
          R.canHappen({A->When, Read.When}))
        Found = A;
    }
    return Found && !R.mayHaveUnseenWrite(Symbol, Read.When) ? Found : nullptr;
  }

  void report(const Access &Write, const Access &Read) const {
    EventId Reset =
        R.sameInstance(Write, Read) == Answer::No ? 0 : resetAfter(Write, Read);
    std::string Reads = agentOf(R.T, Read) + " reads " + Name;
    std::string Message;
    if (Reset != 0)
      Message =
          Reads + " after " + R.T.Events[Reset].Name.str() +
          " has discarded the value that was written; write it again after "
          "the reset";
    else if (R.Model == ContextModel::PerThread ||
             Read.Instance->Created != 0 || Write.Instance->Created != 0)
      Message = Reads +
                " in another context than the one where it was written, "
                "and each context has its own instance; write it in every "
                "context that uses it";
    else
      Message =
          Reads + " on " + describe(*Read.Instance) +
          ", but it was only written on " + describe(*Write.Instance) +
          ", and each device has its own instance; write it after selecting "
          "each device that uses it";

    Draft D(R.Out.P, Rule::SymbolInstance, placeOf(R.T.of(Read).At),
            Symbol.Name, Message);
    R.tellAccess(D, Write, "writes", Name);
    if (Reset != 0) {
      R.tell(D, Reset, "the instance is discarded here");
    } else {
      R.tellContext(D, Write.When, *Write.Instance);
    }
    R.tellCulprit(D, Read.When);
    if (Reset == 0)
      R.tellContext(D, Read.When, *Read.Instance);
    D.note(Read.InKernel, "the device code reads it here");
    R.Out.add(std::move(D));
  }

  Run &R;
  const Variable &Symbol;
  AccessList All;
  const std::string Name;
};

} // namespace

void checkSymbolInstances(Run &R) {
  for (const auto &[Symbol, Accesses] : R.BySymbol) {
    // Code that this run did not reach may have written the other instances.
    bool AllSeen = all_of(Symbol->Users, [&](const Routine *User) {
      return R.T.Followed.contains(User->Original);
    });
    if (AllSeen && Symbol->Facts.Lives != Space::Managed)
      InstanceCheck(R, *Symbol, Accesses).run();
  }
}

} // namespace cudatidy::analysis
