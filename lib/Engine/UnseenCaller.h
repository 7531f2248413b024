//===- UnseenCaller.h - Calls the roots of a run ----------------*- C++ -*-===//

#ifndef CUDATIDY_ENGINE_UNSEENCALLER_H
#define CUDATIDY_ENGINE_UNSEENCALLER_H

#include "Engine/Interpreter.h"

namespace cudatidy::analysis {

/// Stands for the code that calls a run's roots. It keeps one object of each
/// type from call to call: one that a function has made, or else its own.
class UnseenCaller {
public:
  UnseenCaller(Parts &M, Interpreter &Code) : M(M), Code(Code) {}

  /// From now on, each function is given the arguments of its first call.
  void repeatArguments() { Repeated.emplace(); }
  void call(const Routine &R);
  void callInTurn(llvm::ArrayRef<const Routine *> List);
  /// A caller with none of this one's objects.
  UnseenCaller stranger() const { return {M, Code}; }
  /// One with only the object that this function works on.
  UnseenCaller sharing(const Routine &R);

private:
  Value fresh(const Routine &R, uint16_t Traits = 0);
  /// The object of a method. Nothing if the class does not have the method.
  std::optional<Value> selfFor(const Routine &R);
  std::optional<llvm::SmallVector<Value, 6>> argumentsFor(const Routine &R);
  /// The object on the heap that the value may point to, or undefined.
  Value newObjectIn(const Value &V) const;
  void keepResults(const Routine &R, const CallSite &Site, const Value &Result,
                   ObjectId FirstNew);

  Parts &M;
  Interpreter &Code;
  /// By facts::ObjectParam::Type, and under 0 a handle of no such type.
  llvm::SmallMapVector<uint32_t, Value, 4> Objects;
  std::optional<llvm::DenseMap<const Routine *, llvm::SmallVector<Value, 6>>>
      Repeated;
};

} // namespace cudatidy::analysis

#endif // CUDATIDY_ENGINE_UNSEENCALLER_H
