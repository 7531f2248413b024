//===- Model.h - What one row of a model file says --------------*- C++ -*-===//

#ifndef CUDATIDY_MODELS_MODEL_H
#define CUDATIDY_MODELS_MODEL_H

#include <algorithm>
#include <cstdint>
#include <string>
#include <vector>

namespace cudatidy::models {

enum class Action : uint8_t {
#define STEP(Name, Spelling, Operands) Name,
#include "Models/Steps.def"
};

enum class ClassKind : uint8_t {
  None,
#define CLASS(Name, Spelling) Name,
#include "Models/Steps.def"
};

/// An operand of a step.
struct Term {
  enum Kind : uint8_t {
    /// Argument number Number, not counting `this`.
    Argument,
    /// That argument and all after it.
    ArgumentsFrom,
    This,
    /// The one value that a modelled object keeps.
    Held,
    Result,
    Integer,
    /// The program's one lock called Name.
    NamedLock,
    /// A destination that nothing reads.
    Nowhere,
  };
  Kind Is = Nowhere;
  int64_t Number = 0;
  /// For an argument, `this` or the result: the member that is meant, if any.
  std::string Name;
};

struct Step {
  Action Does = Action::Nothing;
  std::vector<Term> Terms;
};

struct Model {
  std::vector<Step> Steps;
  ClassKind Class = ClassKind::None;
  bool BuiltIn = false;

  bool has(Action Wanted) const {
    return std::ranges::find(Steps, Wanted, &Step::Does) != Steps.end();
  }
};

} // namespace cudatidy::models

#endif // CUDATIDY_MODELS_MODEL_H
