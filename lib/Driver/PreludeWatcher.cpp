//===- PreludeWatcher.cpp - Whether a prelude suits its file --------------===//

#include "Driver/PreludeWatcher.h"
#include "clang/AST/DeclCXX.h"
#include "clang/Lex/Preprocessor.h"

using namespace clang;

namespace cudatidy::driver {

PreludeWatcher::PreludeWatcher(Preprocessor &PP, Attempt &A)
    : PP(PP), SM(PP.getSourceManager()), A(A), P(*A.Precompiled) {
  FileManager &Files = PP.getFileManager();
  for (const auto &[Includer, Paths] : P.Built.Includes) {
    OptionalFileEntryRef From =
        Includer.empty() ? std::nullopt : Files.getOptionalFileRef(Includer);
    for (const std::string &Path : Paths)
      if (OptionalFileEntryRef To = Files.getOptionalFileRef(Path); To && From)
        Includes[&From->getFileEntry()].push_back(&To->getFileEntry());
      else if (To)
        Awaited.push_back(*To);
  }
}

void PreludeWatcher::InclusionDirective(Loc Hash, const Token &, StringRef,
                                        bool, CharSourceRange,
                                        OptionalFileEntryRef File, StringRef,
                                        StringRef, const Module *, bool,
                                        SrcMgr::CharacteristicKind) {
  if (Awaited.empty() || !File)
    return;
  for (FileList Work{&File->getFileEntry()}; !Work.empty();)
    if (const FileEntry *Next = Work.pop_back_val();
        Reached.insert(Next).second)
      llvm::append_range(Work, Includes.lookup(Next));
  llvm::erase_if(Awaited, [&](FileEntryRef Header) {
    return Reached.contains(&Header.getFileEntry());
  });
  LastAwaitedAt = Hash;
}

void PreludeWatcher::MacroDefined(const Token &Name,
                                  const MacroDirective *Made) {
  // The prelude was given the macros that the file begins with.
  const MacroDirective *Before = Made->getPrevious();
  if (!P.IsOwn || !Before || !Before->getMacroInfo() ||
      !Made->getMacroInfo()->isIdenticalTo(*Before->getMacroInfo(), PP,
                                           /*Syntactically=*/true))
    noteChange(Name);
}

void PreludeWatcher::noteChange(const Token &Name) {
  StringRef Spelling = Name.getIdentifierInfo()->getName();
  Loc Where = Name.getLocation();
  if (Awaited.empty())
    return;
  // The system's headers set names such as __need_wchar_t for one another.
  if (SM.isInSystemHeader(Where) && (!P.IsOwn || Spelling.starts_with("__") ||
                                     P.hasRead(SM.getFilename(Where))))
    return;
  if (SM.getFileEntryRefForID(SM.getFileID(Where)) && P.mentions(Spelling))
    A.refusePrelude("it uses the name '" + Spelling + "'");
}

void PreludeWatcher::noteUse(const Token &Name, const Definition &Macro) {
  if (Awaited.empty() || !P.IsOwn || !Macro.getMacroInfo())
    return;
  Loc Where = Macro.getMacroInfo()->getDefinitionLoc();
  if (Where.isInvalid() || !SM.isLoadedSourceLocation(Where))
    return;
  const FileEntry *Header = SM.getFileEntryForID(SM.getFileID(Where));
  if (Header && !Reached.contains(Header) && !SM.isInSystemHeader(Where))
    A.refusePrelude("it defines '" + Name.getIdentifierInfo()->getName() +
                    "' too early");
}

/// A call in the prelude might have chosen an overload that it did not see.
void PreludeWatcher::noteOverloads(const Decl *D) {
  if (isa<NamespaceDecl, LinkageSpecDecl>(D))
    for (const Decl *Inner : cast<DeclContext>(D)->decls())
      noteOverloads(Inner);
  const FunctionDecl *F = D->getAsFunction();
  if (!F || isa<CXXMethodDecl>(F) || !F->isFirstDecl())
    return;
  for (const DeclContext *In = F->getDeclContext(); In; In = In->getParent())
    for (const NamedDecl *Other :
         In->getRedeclContext()->lookup(F->getDeclName()))
      if (Other->isFromASTFile() && Other->getUnderlyingDecl()->isUsed())
        A.refusePrelude("it calls '" + F->getNameAsString() +
                        "', which an earlier header overloads");
}

void PreludeWatcher::noteDeclaration(const Decl *D) {
  Loc Begin = SM.getExpansionLoc(D->getBeginLoc());
  // Clang also announces the instances of precompiled templates.
  if (!P.IsOwn || IsPastHeaders || Begin.isInvalid() ||
      SM.isLoadedSourceLocation(Begin) || SM.isInSystemHeader(Begin))
    return;
  // The parser has read one token beyond it, and so perhaps past an include.
  if (Awaited.empty() && !SM.isBeforeInTranslationUnit(Begin, LastAwaitedAt))
    IsPastHeaders = true;
  else if (SM.isInMainFile(Begin))
    A.refusePrelude("the file has code before its headers");
  else
    noteOverloads(D);
}

void PreludeWatcher::confirm() {
  if (!Awaited.empty())
    A.refusePrelude("the file does not include '" + Awaited.front().getName() +
                    "'");
}

} // namespace cudatidy::driver
