//===- Conditions.h - The tests around some code ----------------*- C++ -*-===//

#ifndef CUDATIDY_SUMMARY_TEXT_CONDITIONS_H
#define CUDATIDY_SUMMARY_TEXT_CONDITIONS_H

#include "Summary/Text/Work.h"

namespace cudatidy::analysis {

/// The tests that decide whether the code which is being read runs.
class Conditions {
public:
  explicit Conditions(const Reading &Text);

  /// Adds the test of an If for one of its sides. Without Encloses, the code
  /// only follows a jump on the other side.
  void enter(facts::Reg Branch, bool Holds, bool Encloses = true);
  void enterOnce(facts::Reg Once);
  size_t size() const { return Tests.size(); }
  void truncate(size_t Size) { Tests.truncate(Size); }

  /// Whether an enclosing test compares the value with a number.
  bool compare(const Term *Value) const;
  /// Whether a test compares the work's device, or one of its indices.
  bool arePicky(const Work &Given) const;
  /// Notes a test that lets an upload happen once, or on one device. Loop is
  /// the innermost, or 0.
  void findLimit(Work &Upload, facts::Reg Loop) const;

private:
  struct Test {
    const Term *Condition;
    Place Where;
    /// The code runs if the two parts of the condition are equal, or if not.
    enum Kind : uint8_t { Equal, NotEqual, Other } Is;
    /// It is like `if (!done) { done = true; ... }`, for a global `done`.
    bool PassesOnce;
    /// The code is inside the If, and does not just follow its jump.
    bool Encloses;
  };

  bool isOnceFlag(facts::Reg Condition) const;
  /// The innermost ones. A long function has thousands of early returns.
  llvm::ArrayRef<Test> recent() const {
    constexpr size_t Most = 64;
    return llvm::ArrayRef(Tests).take_back(Most);
  }

  const Reading &Text;
  llvm::SmallVector<Test> Tests;
  /// For each global that the function stores to: whether that is a single
  /// store of a number.
  llvm::DenseMap<const Variable *, bool> IsSetOnce;
};

} // namespace cudatidy::analysis

#endif // CUDATIDY_SUMMARY_TEXT_CONDITIONS_H
