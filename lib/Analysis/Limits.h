//===- Limits.h - The bounds of one run of the machine ----------*- C++ -*-===//
//
// A run that reaches a bound follows no more calls, and the functions that it
// left out get runs of their own. docs/architecture.md lists these numbers.
//
//===----------------------------------------------------------------------===//

#ifndef CUDATIDY_ANALYSIS_LIMITS_H
#define CUDATIDY_ANALYSIS_LIMITS_H

#include <cstdint>

namespace cudatidy::analysis::limits {

/// Instructions in a run from a main that uses threads, streams or devices or
/// from a function that starts threads, and in any other run.
inline constexpr uint64_t StepsInterleaved = 2'000'000;
inline constexpr uint64_t Steps = 200'000;
/// Further instructions in which to finish the functions that are open.
inline constexpr uint64_t StepsToFinish = 4'000'000;
/// Instructions in a call that can do nothing but compute.
inline constexpr uint64_t StepsToCompute = 3'000;
/// The same for one that locks, starts threads or calls through pointers, but
/// uses no CUDA by name. What it runs that does use CUDA is not counted.
inline constexpr uint64_t StepsToDispatch = 12'000;
/// Instructions in a loop before the rest of it is taken as one iteration.
inline constexpr uint64_t StepsInLoop = 30'000;

inline constexpr unsigned Events = 10'000;
inline constexpr unsigned Threads = 64;
/// Calls and blocks that are open at once.
inline constexpr unsigned Nesting = 600;
/// The values that a pointer may have before it counts as unknown.
inline constexpr unsigned Alternatives = 4;
/// How many callers up a value rule looks for the source of an argument.
inline constexpr unsigned WrapperDepth = 4;
/// The counts of devices or threads that are each tried as 2 in a further run.
inline constexpr unsigned Counts = 2;
/// The like instantiations of one template that get runs of their own.
inline constexpr unsigned Instantiations = 4;
/// The pairs of accesses that a rule compares in one trace.
inline constexpr uint64_t Comparisons = 20'000'000;

} // namespace cudatidy::analysis::limits

#endif // CUDATIDY_ANALYSIS_LIMITS_H
