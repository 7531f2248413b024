//===- Streak.h - Launches with nothing between them ------------*- C++ -*-===//
//
// In `for (...) { step<<<...>>>(A, B); step<<<...>>>(B, A); }`, with no other
// event in the process, whatever is ordered with one launch is ordered with
// all. So the checker needs only the first of each kind.
//
//===----------------------------------------------------------------------===//

#ifndef CUDATIDY_RUNTIME_MEASURE_STREAK_H
#define CUDATIDY_RUNTIME_MEASURE_STREAK_H

#include "Core/Hash.h"

namespace cudatidy::rt {

/// The launches of one thread in one stream since any other event.
class Streak {
public:
  /// Whether a launch with this key is already among them. If not, it joins
  /// them, and its event must follow. Progress is Checker::progress().
  bool absorbs(uint64_t Key, uint64_t Stream, uint64_t Progress) {
    if (Progress != Expected || Stream != LastStream)
      ++Number;
    const Launch New{Key, Number};
    Launch &Entry = entryOf(Launches, Key);
    const bool IsKnown = Entry == New;
    Entry = New;
    Expected = IsKnown ? Progress : Progress + 1;
    LastStream = Stream;
    return IsKnown;
  }

private:
  struct Launch {
    uint64_t Key = 0;
    uint64_t InStreak = 0;
    bool operator==(const Launch &) const = default;
  };

  uint64_t Number = 1;
  uint64_t Expected = 0;
  uint64_t LastStream = 0;
  std::array<Launch, 64> Launches;
};

} // namespace cudatidy::rt

#endif // CUDATIDY_RUNTIME_MEASURE_STREAK_H
