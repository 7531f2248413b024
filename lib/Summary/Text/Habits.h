//===- Habits.h - Where a program does select devices -----------*- C++ -*-===//

#ifndef CUDATIDY_SUMMARY_TEXT_HABITS_H
#define CUDATIDY_SUMMARY_TEXT_HABITS_H

#include "Summary/Text/Work.h"

namespace cudatidy::analysis {

/// Places, noted for resources. A function may know a buffer as `data`, and its
/// caller as `grid.data`; both find the same notes.
class Trails {
public:
  void add(const Term &Resource, Place Where = 0);
  std::set<Place> find(const Term &Resource) const;

private:
  /// A member, or else a variable.
  using Name = std::pair<uint32_t, const Term *>;
  /// Those that lead to a resource, the last first.
  using Trail = llvm::SmallVector<Name, 4>;

  static Trail trailOf(const Term &Resource);

  std::map<Name, std::map<Trail, std::set<Place>>> ByLastName;
};

class Habits {
public:
  /// A variable or a member, and the number of pointers that lead from it to an
  /// array.
  using Table = std::tuple<const Term *, uint32_t, unsigned>;

  void learn(const Work &Done);

  /// Whether it is only ever managed or page-locked memory.
  bool isShared(const Term &Resource) const {
    return !Shared.find(Resource).empty() && OnDevice.find(Resource).empty();
  }
  /// The calls that select a device for the resource.
  std::set<Place> selectionsFor(const Term &Resource) const {
    return Selected.find(Resource);
  }
  /// Those that select it by the index of a table on the way to the resource.
  /// Accepts is given each such table's index here, or null for a fixed one.
  std::set<Place>
  selectionsByIndex(const Term &Resource,
                    llvm::function_ref<bool(const Term *)> Accepts) const;

private:
  Trails Selected, OnDevice, Shared;
  std::map<Table, std::set<Place>> PerDevice;
};

} // namespace cudatidy::analysis

#endif // CUDATIDY_SUMMARY_TEXT_HABITS_H
