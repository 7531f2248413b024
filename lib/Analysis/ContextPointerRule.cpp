//===- ContextPointerRule.cpp - cuda-cross-context-pointer ----------------===//

#include "Analysis/TraceRules.h"

using namespace llvm;

namespace cudatidy::analysis {
namespace {

class ContextCheck {
public:
  explicit ContextCheck(Run &R) : R(R) {
    for (auto [Id, E] : enumerate(R.T.Events))
      if (E.Is == Event::EnablePeer)
        Peers.push_back(Id);
  }

  void check(const Access &Use) {
    const Event &Made = R.T.Events[Use.Allocation];
    const Event &Used = R.T.of(Use);
    std::string Who = agentOf(R.T, Use);
    std::string What = quoted(Use.Text, "a device pointer");

    if (EventId Reset = R.resetBetween(Use.Allocation, *Made.Under, Use.When)) {
      if (!Use.InStruct || !hasUsableSibling(Use))
        report(Use, Reset,
               Who + " uses " + What + " after " + R.T.Events[Reset].Name +
                   " has destroyed the context that owned it; " +
                   (Used.Is == Event::Free
                        ? "free it before that"
                        : "allocate it again, or keep the context"));
    } else if (R.Model == ContextModel::PerThread) {
      if (Made.Thread != Used.Thread)
        report(
            Use, 0,
            Who + " uses " + What +
                ", which another thread allocated in its own context; allocate "
                "it on the thread that uses it");
    } else if (Use.Driver && !Used.Under->Bound && Used.Thread != Made.Thread &&
               Used.Is != Event::Free && Used.Queue.Is != Stream::Unknown &&
               !Used.Queue.CreatedAt) {
      report(
          Use, 0,
          Who + " uses " + What +
              " on a thread with no current context, so it fails with "
              "CUDA_ERROR_INVALID_CONTEXT; make the owning context current on "
              "this thread");
    } else if ((Use.By == Access::Kernel || Use.By == Access::Library) &&
               isForeign(Use) && !mayHavePeerAccess(Use) &&
               (!Use.InStruct || !hasUsableSibling(Use))) {
      reportForeign(Use, Who, What);
    }
  }

private:
  bool isForeign(const Access &Use) const {
    const Event &Made = R.T.Events[Use.Allocation];
    return !Made.Other && R.sameContext(*Made.Under, Made, *R.T.of(Use).Under,
                                        R.T.of(Use)) == Answer::No;
  }

  /// A struct may hold a pointer for each device, and the kernel use its own.
  bool hasUsableSibling(const Access &Use) const {
    auto Siblings =
        std::ranges::equal_range(R.T.Accesses, Use.When, {}, &Access::When);
    return any_of(Siblings, [&](const Access &Other) {
      const Event &Made = R.T.Events[Other.Allocation];
      return Other.InStruct && Other.Allocation != 0 && !isForeign(Other) &&
             R.resetBetween(Other.Allocation, *Made.Under, Use.When) == 0;
    });
  }

  bool mayHavePeerAccess(const Access &Use) const {
    if (R.mayHaveUnseen(EnablesPeer, Use.When) ||
        (!R.T.FromMain && (R.Out.P.Effects & EnablesPeer) != 0))
      return true;
    return any_of(Peers, [&](EventId Id) {
      const Event &E = R.T.Events[Id];
      return !R.Order.hostBefore(Use.When, Id) &&
             isSameContext(*E.Under, *R.T.of(Use).Under) != Answer::No &&
             isSameContext(*E.Other, *R.T.Events[Use.Allocation].Under) !=
                 Answer::No;
    });
  }

  void reportForeign(const Access &Use, StringRef Who, StringRef What) {
    const Context &Owner = *R.T.Events[Use.Allocation].Under;
    const Context &User = *R.T.of(Use).Under;
    if (Owner.Created != 0 || User.Created != 0) {
      report(
          Use, 0,
          Who + " uses " + What +
              " in another context than the one that owns it, which needs peer "
              "access; make the owning context current first");
      return;
    }
    bool AllocatorForgot =
        Owner.From == Context::Default &&
        R.T.Events[Use.Allocation].Thread != R.T.of(Use).Thread;
    report(Use, 0,
           Who + " runs on " + describe(User) + " but uses " + What +
               ", which was allocated on " + describe(Owner) +
               "; that is an illegal address without peer access, so call "
               "cudaSetDevice " +
               (AllocatorForgot ? "on the thread that allocates"
                                : "with the owning device on this thread"));
  }

  void report(const Access &Use, EventId Reset, const Twine &Message) {
    Place Where = placeOf(R.T.of(Use).At);
    if (Reported.contains(Where) || !R.canHappen({Use.Allocation, Use.When}))
      return;
    Reported.insert(Where);
    Draft D(R.Out.P, Rule::CrossContextPointer, Where, Use.Text, Message);
    R.tell(D, Use.Allocation, "the memory is allocated here");
    if (Reset != 0) {
      R.tell(D, Reset, "its context is destroyed here");
    } else {
      R.tellContext(D, Use.Allocation, *R.T.Events[Use.Allocation].Under);
    }
    R.tellCulprit(D, Use.When);
    if (Reset == 0 && R.T.of(Use).Under->Bound)
      R.tellContext(D, Use.When, *R.T.of(Use).Under);
    R.Out.add(std::move(D));
  }

  Run &R;
  std::vector<EventId> Peers;
  DenseSet<Place> Reported;
};

} // namespace

void checkContextPointers(Run &R) {
  ContextCheck Check(R);
  for (const Access &Use : R.T.Accesses)
    if (Use.Allocation != 0 && R.spend(1))
      Check.check(Use);
}

} // namespace cudatidy::analysis
