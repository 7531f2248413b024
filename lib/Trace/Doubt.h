//===- Doubt.h - Lost knowledge, and logic that keeps it --------*- C++ -*-===//

#ifndef CUDATIDY_TRACE_DOUBT_H
#define CUDATIDY_TRACE_DOUBT_H

#include "Link/Place.h"
#include "Report/Coverage.h"
#include "llvm/ADT/DenseMap.h"
#include <cassert>

namespace cudatidy::analysis {

struct Routine;

/// Something that the analysis does not know, and where it lost track.
struct Doubt {
  DoubtKind Kind = DoubtKind::None;
  Place Where = 0;
  /// The function that the message names.
  const Routine *About = nullptr;

  explicit operator bool() const { return Kind != DoubtKind::None; }
  /// Whether a function with a body was not followed.
  bool isSkippedCall() const {
    return Kind == DoubtKind::CallLimit || Kind == DoubtKind::StepLimit ||
           Kind == DoubtKind::EventLimit || Kind == DoubtKind::ThreadLimit ||
           Kind == DoubtKind::DepthLimit;
  }
  /// This doubt, or Other if there is none.
  Doubt orElse(const Doubt &Other) const { return *this ? *this : Other; }
};

/// Numbers the doubts of a run, so that a Value can carry one.
class DoubtTable {
public:
  uint32_t number(const Doubt &D) {
    auto [It, New] =
        Numbers.try_emplace({D.Kind, D.Where, D.About}, All.size());
    if (New)
      All.push_back(D);
    return It->second;
  }
  /// Number 0 is no doubt.
  const Doubt &operator[](uint32_t Number) const {
    assert(Number < All.size() && "the doubt is another run's");
    return All[Number];
  }

private:
  std::vector<Doubt> All{1};
  llvm::DenseMap<std::tuple<DoubtKind, Place, const Routine *>, uint32_t>
      Numbers;
};

/// Yes, no, or maybe with the reason why it is not known. The operators are
/// those of Kleene's logic; unlike the built-in ones they evaluate both sides.
class Truth {
public:
  Truth(bool Holds) : Holds(Holds) {} // NOLINT(google-explicit-constructor)
  static Truth maybe(const Doubt &Why) {
    assert(Why && "a maybe needs a reason");
    Truth Result(false);
    Result.Why = Why;
    return Result;
  }
  /// Yes, unless there is a doubt.
  static Truth unless(const Doubt &Why) { return Why ? maybe(Why) : true; }

  bool isYes() const { return !Why && Holds; }
  bool isNo() const { return !Why && !Holds; }
  const Doubt &doubt() const { return Why; }

  Truth operator!() const { return Why ? *this : !Holds; }
  friend Truth operator&(const Truth &A, const Truth &B) {
    return A.isYes() || B.isNo() ? B : A;
  }
  friend Truth operator|(const Truth &A, const Truth &B) {
    return A.isNo() || B.isYes() ? B : A;
  }

private:
  bool Holds;
  Doubt Why;
};

} // namespace cudatidy::analysis

#endif // CUDATIDY_TRACE_DOUBT_H
