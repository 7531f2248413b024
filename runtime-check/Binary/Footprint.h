//===- Footprint.h - Sums up the accesses of a kernel -----------*- C++ -*-===//

#ifndef CUDATIDY_RUNTIME_BINARY_FOOTPRINT_H
#define CUDATIDY_RUNTIME_BINARY_FOOTPRINT_H

#include "Binary/Sass.h"
#include <bitset>
#include <set>
#include <tuple>

namespace cudatidy::rt::sass {

/// A set of parameter words and variables, as Footprint numbers them.
using Roots = std::bitset<128>;

/// What is known of a register: it is the sum of Base, Chase, Addend and some
/// function of Index. Of a 64-bit value, only the low half is followed.
struct Value {
  Roots Base;
  /// The roots that a pointer in it was loaded from.
  Roots Chase;
  Roots Index;
  uint64_t Addend = 0;
  /// It depends on the thread's index, the launch's shape or the path taken.
  bool Varies = false;
  /// It depends on memory.
  bool Loaded = false;
  /// Even its constant part is unknown.
  bool Foreign = false;
  /// It is the generic address of the place Addend in the constant bank.
  bool InConstants = false;
  /// It is the generic address of the place Addend among the parameters.
  bool InParameters = false;

  bool isConstant() const {
    return !Varies && !Loaded && !Foreign && !InConstants && !InParameters &&
           (Base | Chase | Index).none();
  }
};

class Footprint {
public:
  /// The set of just this root. It is empty if there are too many.
  Roots root(KernelUse::Root From, uint32_t Id);
  void access(const Value &Address, unsigned Width, Mode How);
  /// The pointers in V go where they cannot be followed.
  void escape(const Value &V) { Escaped |= V.Base; }
  /// The pointers in V are stored where other kernels may get them.
  void publish(const Value &V) { Escaped |= V.Base & Variables; }
  /// A tensor copy whose map is at Address.
  void copyTensor(const Value &Address, Mode How);
  std::vector<KernelUse> finish() const;
  bool polls() const { return Polls; }

private:
  struct Accesses {
    /// A bit for each Mode.
    unsigned Modes = 0;
    int64_t Offset = INT64_MAX;
    unsigned Width = 16;
    Roots Index;
    bool Loaded = false;
  };
  /// A root, and the offset and width of a fixed access to a variable. Other
  /// accesses have one of the two offsets below.
  using Place = std::tuple<size_t, int64_t, unsigned>;
  /// Through a parameter, at a place that depends at most on the thread's
  /// index.
  static constexpr int64_t ByThread = -2;
  static constexpr int64_t Indexed = -1;

  KernelUse summarise(const Place &Where, const Accesses &All) const;

  std::vector<std::pair<KernelUse::Root, uint32_t>> Names;
  Roots Variables;
  /// Variables, and the parameter words that are aligned like a pointer.
  Roots Pointers;
  Roots Accessed;
  Roots Escaped;
  Roots Chased;
  std::map<Place, Accesses> Places;
  std::set<std::pair<uint32_t, Mode>> TensorMaps;
  bool Polls = false;
};

} // namespace cudatidy::rt::sass

#endif // CUDATIDY_RUNTIME_BINARY_FOOTPRINT_H
