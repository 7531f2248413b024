//===- Digests.h - Names and hashes that outlast an edit --------*- C++ -*-===//
//
// Pointers, indices and line numbers change when a file is edited. A key names
// a function or a variable without them, and a digest tells whether what a run
// can learn of it is the same as before.
//
//===----------------------------------------------------------------------===//

#ifndef CUDATIDY_ANALYSIS_DIGESTS_H
#define CUDATIDY_ANALYSIS_DIGESTS_H

#include "Facts/Fields.h"
#include "Link/Program.h"
#include "llvm/ADT/StableHashing.h"
#include "llvm/Support/xxhash.h"
#include <atomic>

namespace cudatidy::analysis {

using Digest = uint64_t;

/// The function's own place, and those of its instructions and device accesses.
std::vector<Place> placesIn(const Routine &R);

/// Each kind of key is 0 for nothing.
class Keys {
public:
  /// A function or a variable, and the number of one of its places.
  using PlaceKey = std::pair<Digest, uint32_t>;

  explicit Keys(const Program &P, unsigned Jobs = 1);

  Digest of(const Routine *R) const {
    return R ? Holders[FirstRoutine + R->Index] : 0;
  }
  Digest of(const Variable *V) const { return OfVariable.lookup(V); }
  /// Nothing if the place is in no function and declares no variable.
  std::optional<PlaceKey> of(Place Where) const;

  /// These give nothing if the program has no such thing.
  const Routine *routine(Digest Key) const;
  const Variable *variable(Digest Key) const;
  std::optional<Place> place(PlaceKey Key) const;

private:
  uint32_t FirstRoutine = 0;
  llvm::DenseMap<const Variable *, Digest> OfVariable;
  /// The holder's index in Holders, or 0, and the place's number in it.
  std::vector<std::pair<uint32_t, uint32_t>> OfPlace;
  /// The keys of nothing, of the variables and of the routines.
  std::vector<Digest> Holders{0};
  llvm::DenseMap<Digest, const Routine *> Routines;
  llvm::DenseMap<Digest, const Variable *> Variables;
};

class Digests {
public:
  Digests(const Program &P, const Keys &Names);

  /// Of all that a run may read while it is in the function: its code, and the
  /// code and summary of each function and variable that it names or may call.
  Digest around(const Routine &R) const {
    return recall(Around, R, &Digests::neighboursOf);
  }
  /// Of a global, and of its initialiser.
  Digest of(const Variable &V) const { return OfVariable.lookup(&V); }
  /// Of where the code lies in a source file, and of the fixes there.
  Digest layoutOf(llvm::StringRef File) const;
  /// Of what any run may read, wherever it is.
  Digest common() const { return Common; }

private:
  /// By a routine's index, and 0 until it is asked for. Most never are.
  using Table = std::vector<std::atomic<Digest>>;

  Digest recall(Table &Known, const Routine &R,
                Digest (Digests::*Compute)(const Routine &) const) const;
  Digest own(const Routine *R) const {
    return recall(Own, *R, &Digests::summaryOf);
  }
  Digest codeOf(const Routine &R) const;
  Digest summaryOf(const Routine &R) const;
  Digest declarationOf(const Variable &V) const;
  Digest pointeesOf(const Program::Pointees &Targets) const;
  Digest neighboursOf(const Routine &R) const;
  Digest wholeProgram() const;

  const Program &P;
  const Keys &Names;
  mutable Table Own, Around;
  llvm::DenseMap<const Variable *, Digest> OfVariable;
  llvm::DenseMap<uint32_t, Digest> OfSignature;
  Digest Common = 0;
};

/// Hashes numbers, text and whatever else Facts/Codec.h can encode.
class Hasher {
public:
  Hasher &add(const auto &...Items) {
    (Words.push_back(wordOf(Items)), ...);
    return *this;
  }
  Digest result() const { return llvm::stable_hash_combine(Words); }

private:
  template <class T> static uint64_t wordOf(const T &Item) {
    if constexpr (codec::Number<T>)
      return static_cast<uint64_t>(Item);
    else if constexpr (codec::Text<T>)
      return llvm::xxh3_64bits(Item);
    else
      return llvm::xxh3_64bits(encode(Item));
  }

  llvm::SmallVector<uint64_t, 64> Words;
};

Digest digestOf(const auto &...Items) {
  return Hasher().add(Items...).result();
}

} // namespace cudatidy::analysis

#endif // CUDATIDY_ANALYSIS_DIGESTS_H
