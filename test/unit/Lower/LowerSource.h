//===- LowerSource.h - The facts of a piece of source -----------*- C++ -*-===//

#ifndef CUDATIDY_TEST_UNIT_LOWER_LOWERSOURCE_H
#define CUDATIDY_TEST_UNIT_LOWER_LOWERSOURCE_H

#include "Facts/Facts.h"

namespace cudatidy {

/// Parses the host side of CUDA source, with no toolkit, and lowers it. The
/// source may use CUDA's attributes and launches, and include "/shared.h",
/// which holds Header.
facts::Unit lowerSource(const std::string &Source,
                        const std::string &Path = "/project/a.cu",
                        const std::string &Header = "");

/// The facts of the functions and globals whose names match, as text.
std::string printed(const facts::Unit &U, const char *Names);

} // namespace cudatidy

#endif // CUDATIDY_TEST_UNIT_LOWER_LOWERSOURCE_H
