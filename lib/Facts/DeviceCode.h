//===- DeviceCode.h - What device code touches ------------------*- C++ -*-===//
//
// A kernel is never simulated. Each device function becomes a list of accesses
// and calls, in terms of its arguments, and a launch fills those in.
//
//===----------------------------------------------------------------------===//

#ifndef CUDATIDY_FACTS_DEVICECODE_H
#define CUDATIDY_FACTS_DEVICECODE_H

#include "Facts/Code.h"
#include "llvm/ADT/SmallVector.h"
#include <optional>
#include <span>
#include <vector>

namespace cudatidy::facts {

/// How device code touches memory. A set of these is their bitwise or.
enum Access : uint8_t {
  Reads = 1,
  /// Stores a value that it computed.
  Overwrites = 2,
  /// Accumulates or raises a flag, as many threads may do at once.
  Updates = 4,
  /// A function that is not followed gets the address, and may not use it.
  Presumed = 8,
  /// Only one of several alternatives touches it.
  InAlternative = 16,
  /// The address goes where it is not followed, so it may be written.
  Escapes = 32,
  /// It is volatile, or an atomic load: it expects other work to use the value
  /// meanwhile.
  Polls = 64,
  /// The address is called as a function.
  Executes = 128,
};

/// A value that device code gets from outside, by the loads that lead to it.
/// In `kernel(Image I)`, `I.pixels` is one load from argument 0, and
/// `I.rows[y]` two. With no load it is the address of the argument or symbol
/// itself.
struct Source {
  enum Kind : uint8_t { None, Argument, Symbol };
  /// In Loads, an offset that is chosen at run time.
  static constexpr int32_t AnyOffset = -1;

  Kind Root = None;
  /// The number of the parameter, counting `this`, or a GlobalId.
  uint32_t Index = 0;
  /// The offset of each load.
  llvm::SmallVector<int32_t, 2> Loads;

  /// Whether it is neither a local variable nor an argument itself.
  bool isOutside() const {
    return Root == Symbol || (Root == Argument && !Loads.empty());
  }
  bool operator==(const Source &) const = default;
};

/// A number, as the first thread of a launch computes it in its first
/// iteration: a constant, plus multiples of arguments and of products of two,
/// as in `(FirstRow - 1) * Width`.
struct Linear {
  enum Kind : uint8_t {
    Unknown,
    /// All threads and iterations compute the same.
    Uniform,
    Varying,
  };
  /// A bit for each of x, y and z.
  static constexpr uint8_t AllAxes = 7;
  struct Factor {
    Source Of;
    uint8_t Size = 0;
    bool operator==(const Factor &) const = default;
  };
  struct Summand {
    llvm::SmallVector<Factor, 1> Factors;
    int64_t Scale = 1;
    bool operator==(const Summand &) const = default;
  };

  Kind Is = Unknown;
  int64_t Constant = 0;
  std::vector<Summand> Summands;
  /// If it varies, the axes of the grid along which it does not.
  uint8_t SteadyAlong = 0;

  static Linear of(int64_t Number) { return {Uniform, Number}; }
  bool isConstant() const { return Is != Unknown && Summands.empty(); }
  uint8_t steadyAxes() const { return Is == Uniform ? AllAxes : SteadyAlong; }
  bool operator==(const Linear &) const = default;
};

Linear operator+(const Linear &A, const Linear &B);
Linear operator*(const Linear &A, const Linear &B);

/// A pointer, or with no base a number.
struct DeviceValue {
  Source Base;
  Linear Offset;

  bool isPointer() const { return Base.Root != Source::None; }
  /// The pointer, or the number of Size bytes, that is stored at this address.
  DeviceValue loadPointer() const;
  Linear loadNumber(uint8_t Size) const;
  bool operator==(const DeviceValue &) const = default;
};

/// A test that must hold for code to run. One whose terms are unknown may fence
/// off any part of an array.
struct Guard {
  BinaryOp Op = BinaryOp::NotEqual;
  DeviceValue Left;
  Linear Right;

  /// Whether all threads of a launch agree on it.
  bool isUniform() const {
    return Left.Offset.Is == Linear::Uniform && Right.Is == Linear::Uniform;
  }
  /// If not, it is the same in every launch, and so tells no two of them apart.
  bool dependsOnArgument() const {
    return Left.Base.Root == Source::Argument ||
           !Left.Offset.Summands.empty() || !Right.Summands.empty();
  }
  /// Its outcome for the first thread, if no argument has a say.
  std::optional<bool> outcome() const;
  bool operator==(const Guard &) const = default;
};

struct DeviceUse {
  DeviceValue Address;
  /// 0 if unknown.
  int64_t Size = 0;
  uint8_t How = 0;
  std::vector<Guard> When;
  /// An index into Unit::Sites.
  uint32_t Where = 0;

  /// The GlobalId of the symbol whose own bytes it touches, or 0.
  uint32_t symbol() const {
    return Address.Base.Root == Source::Symbol && Address.Base.Loads.empty()
               ? Address.Base.Index
               : 0;
  }
};

struct DeviceCall {
  /// A FunctionId.
  uint32_t Callee = 0;
  /// A class object or a reference is passed by its address. Those that are
  /// left out are unknown.
  std::vector<DeviceValue> Args;
  std::vector<Guard> When;
  bool InAlternative = false;

  bool operator==(const DeviceCall &) const = default;
};

/// A callee's value or test, in the terms of a caller that passes Args.
DeviceValue substitute(const DeviceValue &V, std::span<const DeviceValue> Args);
Guard substitute(const Guard &G, std::span<const DeviceValue> Args);

} // namespace cudatidy::facts

#endif // CUDATIDY_FACTS_DEVICECODE_H
