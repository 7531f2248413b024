//===- FuzzCommand.cpp - nvcc's command lines and options files -----------===//

#include "Fuzz.h"
#include "Nvcc/CommandLine.h"
#include "Nvcc/HostFlags.h"
#include "llvm/Support/VirtualFileSystem.h"

using namespace cudatidy::nvcc;

/// The first line is the command, and the next two are the files "a" and "b".
static bool holds(llvm::StringRef Input) {
  auto [Line, Files] = Input.split('\n');
  auto [A, B] = Files.split('\n');
  llvm::vfs::InMemoryFileSystem FS;
  FS.addFile("/a", 0, llvm::MemoryBuffer::getMemBufferCopy(A));
  FS.addFile("/b", 0, llvm::MemoryBuffer::getMemBufferCopy(B));
  auto Words = toHostSyntax(splitWords(Line), Syntax::Nvcc, "/", FS);
  if (!Words)
    return !toString(Words.takeError()).empty();
  // A bare -D would swallow the next word of Clang's command.
  return llvm::all_of(readHostFlags(*Words).Macros,
                      [](llvm::StringRef Macro) { return Macro.size() > 2; });
}
