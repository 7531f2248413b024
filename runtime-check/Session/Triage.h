//===- Triage.h - From faults to the findings that are shown ----*- C++ -*-===//

#ifndef CUDATIDY_RUNTIME_SESSION_TRIAGE_H
#define CUDATIDY_RUNTIME_SESSION_TRIAGE_H

#include "Session/Options.h"
#include "Session/Suppressions.h"
#include <functional>

namespace cudatidy::rt {

/// Gives faults their stacks, and drops those that are turned off, suppressed
/// or at the same pair of source lines as an earlier one.
class Triage {
public:
  using StackOf = std::function<std::vector<Frame>(SiteId)>;

  Triage(std::set<Rule> Checks, Suppressions Ignored)
      : Checks(std::move(Checks)), Ignored(std::move(Ignored)) {}

  std::optional<Finding> admit(const Fault &F, const StackOf &Resolve);
  void allowRepeats() { Known.clear(); }

private:
  std::set<Rule> Checks;
  Suppressions Ignored;
  std::set<std::tuple<Rule, std::string, std::string, std::string>> Known;
};

} // namespace cudatidy::rt

#endif // CUDATIDY_RUNTIME_SESSION_TRIAGE_H
