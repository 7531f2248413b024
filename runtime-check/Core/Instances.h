//===- Instances.h - Uses of the wrong copy of a symbol ---------*- C++ -*-===//

#ifndef CUDATIDY_RUNTIME_CORE_INSTANCES_H
#define CUDATIDY_RUNTIME_CORE_INSTANCES_H

#include "Core/Fault.h"
#include "Core/Memory.h"

namespace cudatidy::rt {

/// Finds reads of a symbol's instance that should have got a value which went
/// to another instance: that of another context or translation unit.
class Instances {
public:
  /// Use lies within the symbol's region R.
  void access(const OperationRef &Op, const Region &R, const Touch &Use,
              ContextModel Model, Faults &Found);

private:
  void read(const Operation &Op, const Instance &Here, Mode How, Faults &Found);

  /// The instances of each name that were written most recently.
  std::unordered_map<std::string, std::deque<std::shared_ptr<Instance>>>
      Written;
};

} // namespace cudatidy::rt

#endif // CUDATIDY_RUNTIME_CORE_INSTANCES_H
