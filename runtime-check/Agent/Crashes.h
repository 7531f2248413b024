//===- Crashes.h - Crashes that show a fault --------------------*- C++ -*-===//

#ifndef CUDATIDY_RUNTIME_AGENT_CRASHES_H
#define CUDATIDY_RUNTIME_AGENT_CRASHES_H

namespace cudatidy::rt {

/// Puts a handler of SIGSEGV before the program's, which still gets every
/// signal. A handler that the program installs later takes its place.
void watchCrashes();

} // namespace cudatidy::rt

#endif // CUDATIDY_RUNTIME_AGENT_CRASHES_H
