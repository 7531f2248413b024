//===- SharedHeaders.h - The headers that many files include ----*- C++ -*-===//

#ifndef CUDATIDY_DRIVER_SHAREDHEADERS_H
#define CUDATIDY_DRIVER_SHAREDHEADERS_H

#include "Nvcc/Translate.h"

namespace cudatidy::driver {

/// Headers, and files that each include all of them.
struct SharedHeaders {
  /// A library's by its name, and one of the project by its path.
  std::vector<std::string> Names;
  /// Some are the project's. The files define these macros for them, as -D
  /// flags.
  bool IsOwn = false;
  std::vector<std::string> Macros;
  /// Indices of commands.
  std::vector<size_t> Members;
  /// The statements in the largest of the libraries, or else in all of the
  /// project's headers.
  size_t Weight = 0;
  /// For the project's headers, those of the largest library among them. That
  /// is no part of their Weight, as it could be shared otherwise.
  size_t Overhead = 0;

  /// Whether precompiling them saves time, with this many files to parse.
  bool payFor(size_t Files) const;
};

/// Splits the commands by their heaviest headers, and leaves out those for
/// which no precompiled header pays. The commands must have the same system
/// folders. No file is preprocessed, so the parse must confirm the result.
std::vector<SharedHeaders>
findSharedHeaders(llvm::ArrayRef<const nvcc::ClangCommand *> Commands);

/// The commands without the macros and own folders that too few of them have to
/// share a header, such as those of each test or example.
std::vector<nvcc::ClangCommand>
withoutRareFlags(llvm::ArrayRef<const nvcc::ClangCommand *> Commands);

/// Splits the commands by the project's headers that come before their code.
/// The commands must have the same flags.
std::vector<SharedHeaders>
findOwnHeaders(llvm::ArrayRef<const nvcc::ClangCommand *> Commands);

} // namespace cudatidy::driver

#endif // CUDATIDY_DRIVER_SHAREDHEADERS_H
