//===- PreludeWatcher.h - Whether a prelude suits its file ------*- C++ -*-===//
//
// A prelude moves its headers to the top of a file. That changes nothing if the
// file includes them all, and what it has before them neither affects them nor
// is affected by them.
//
//===----------------------------------------------------------------------===//

#ifndef CUDATIDY_DRIVER_PRELUDEWATCHER_H
#define CUDATIDY_DRIVER_PRELUDEWATCHER_H

#include "Driver/Attempt.h"
#include "clang/Lex/PPCallbacks.h"
#include "llvm/ADT/DenseSet.h"

namespace clang {
class Decl;
} // namespace clang

namespace cudatidy::driver {

/// Refuses the attempt's prelude if the parse shows otherwise.
class PreludeWatcher : public clang::PPCallbacks {
public:
  PreludeWatcher(clang::Preprocessor &PP, Attempt &A);

  /// Call this with each top-level declaration.
  void noteDeclaration(const clang::Decl *D);
  /// Call this at the end of the file.
  void confirm();

private:
  using Token = clang::Token;
  using Definition = clang::MacroDefinition;
  using Loc = clang::SourceLocation;

  void InclusionDirective(Loc Hash, const Token &, llvm::StringRef, bool,
                          clang::CharSourceRange,
                          clang::OptionalFileEntryRef File, llvm::StringRef,
                          llvm::StringRef, const clang::Module *, bool,
                          clang::SrcMgr::CharacteristicKind) override;
  void MacroDefined(const Token &Name,
                    const clang::MacroDirective *Made) override;
  void MacroUndefined(const Token &Name, const Definition &,
                      const clang::MacroDirective *) override {
    noteChange(Name);
  }
  void MacroExpands(const Token &Name, const Definition &Macro,
                    clang::SourceRange, const clang::MacroArgs *) override {
    noteUse(Name, Macro);
  }
  void Defined(const Token &Name, const Definition &Macro,
               clang::SourceRange) override {
    noteUse(Name, Macro);
  }
  void Ifdef(Loc, const Token &Name, const Definition &Macro) override {
    noteUse(Name, Macro);
  }
  void Ifndef(Loc, const Token &Name, const Definition &Macro) override {
    noteUse(Name, Macro);
  }

  void noteChange(const Token &Name);
  void noteUse(const Token &Name, const Definition &Macro);
  void noteOverloads(const clang::Decl *D);

  clang::Preprocessor &PP;
  const clang::SourceManager &SM;
  Attempt &A;
  const Prelude &P;
  using FileList = llvm::SmallVector<const clang::FileEntry *>;
  /// What each of the project's headers in the prelude includes.
  llvm::DenseMap<const clang::FileEntry *, FileList> Includes;
  /// The headers that a plain parse would have read so far.
  llvm::DenseSet<const clang::FileEntry *> Reached;
  /// Those of the prelude that it would not.
  llvm::SmallVector<clang::FileEntryRef> Awaited;
  Loc LastAwaitedAt;
  bool IsPastHeaders = false;
};

} // namespace cudatidy::driver

#endif // CUDATIDY_DRIVER_PRELUDEWATCHER_H
