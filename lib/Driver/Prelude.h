//===- Prelude.h - Which files may share a precompiled header ---*- C++ -*-===//
//
// Most of a parse goes into system headers: the CUDA runtime's, which Clang
// includes before every CUDA file, the standard library's, and those of Thrust,
// PyTorch and the like. They are precompiled without the project's own include
// folders and most of its macros, so that one copy serves many files. The
// project's own headers are precompiled with all the flags that their files
// share.
//
//===----------------------------------------------------------------------===//

#ifndef CUDATIDY_DRIVER_PRELUDE_H
#define CUDATIDY_DRIVER_PRELUDE_H

#include "Driver/Outcome.h"
#include "Nvcc/Translate.h"
#include "llvm/Support/VirtualFileSystem.h"

namespace cudatidy::driver {

/// The standard headers declare more than a file may include. Where that
/// clashes with the file's own names, there are errors, and the file is parsed
/// in the plain way.
enum class Tier : uint8_t { Runtime, Standard };

struct Prelude {
  /// The command that precompiles it.
  nvcc::ClangCommand Command;
  /// The headers that it has beyond its tier's. It serves only a file that
  /// includes them all.
  std::vector<std::string> Libraries;
  /// Some of those headers are the project's own, and are named by their paths.
  /// A file must have no code before any.
  bool IsOwn = false;
  Outcome Built;
  /// Built's digest, and a file system with its product under Path. Both take
  /// too long to make for each file.
  uint64_t Digest = 0;
  llvm::IntrusiveRefCntPtr<llvm::vfs::FileSystem> Mounted = nullptr;
  static constexpr llvm::StringLiteral Path = "/cuda-tidy/prelude.pch";

  /// Call this once Built is set and the prelude is no longer moved.
  void mount();
  /// Whether a macro of this name might have changed it.
  bool mentions(llvm::StringRef Name) const;
  bool hasRead(const llvm::Twine &File) const;
  /// Fails if a macro or an include folder of File, which the prelude goes
  /// without, would have changed it. Clang does not check that.
  llvm::Error check(const nvcc::ClangCommand &File,
                    llvm::vfs::FileSystem &FS) const;
};

/// A prelude for a command, yet to be built, if it can have one.
std::optional<Prelude> preludeFor(const nvcc::ClangCommand &Command, Tier Size);
/// The Standard one with these headers too, for commands that share that one
/// and their system folders.
Prelude preludeFor(llvm::ArrayRef<const nvcc::ClangCommand *> Commands,
                   llvm::ArrayRef<std::string> Libraries);

/// The Standard one with headers of the project, for files that have this
/// command's flags and define these macros before they include them.
Prelude ownPreludeFor(const nvcc::ClangCommand &Command,
                      llvm::ArrayRef<std::string> Headers,
                      llvm::ArrayRef<std::string> Macros);

bool isSystemFolder(const nvcc::IncludeDir &Dir);
/// The name in a -D or -U flag.
llvm::StringRef macroName(llvm::StringRef Flag);

} // namespace cudatidy::driver

#endif // CUDATIDY_DRIVER_PRELUDE_H
