//===- Place.h - A place in any unit's source -------------------*- C++ -*-===//

#ifndef CUDATIDY_LINK_PLACE_H
#define CUDATIDY_LINK_PLACE_H

#include <cstdint>

namespace cudatidy::analysis {

/// A site of any unit; Program::locate() gives its file and line. 0 is no
/// place.
using Place = uint32_t;

} // namespace cudatidy::analysis

#endif // CUDATIDY_LINK_PLACE_H
