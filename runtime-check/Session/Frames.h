//===- Frames.h - Which frames a report shows -------------------*- C++ -*-===//

#ifndef CUDATIDY_RUNTIME_SESSION_FRAMES_H
#define CUDATIDY_RUNTIME_SESSION_FRAMES_H

#include "Report/Finding.h"

namespace cudatidy::rt {

/// The Module of a frame of Python code.
inline constexpr const char *PythonModule = "<python>";

/// The frame to point at: the innermost that is the user's own. Drops the
/// launch stubs above it.
Frame blame(std::vector<Frame> &Stack);

/// In a stack with Python frames, replaces each run of a framework's frames
/// with one that counts them.
void foldFrameworks(std::vector<Frame> &Stack);

} // namespace cudatidy::rt

#endif // CUDATIDY_RUNTIME_SESSION_FRAMES_H
