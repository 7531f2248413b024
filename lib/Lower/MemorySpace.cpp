//===- MemorySpace.cpp - Where a variable lives ---------------------------===//

#include "Lower/MemorySpace.h"
#include "Lower/Queries.h"
#include "Lower/Tokens.h"

using namespace clang;

namespace cudatidy::lowering {
namespace {

/// Whether __managed__ stands before the variable's name, in the source or in a
/// macro that is used there.
bool isWrittenManaged(const VarDecl *Var, Preprocessor &PP) {
  const SourceManager &Sources = PP.getSourceManager();
  auto [File, Begin] = Sources.getDecomposedExpansionLoc(Var->getBeginLoc());
  auto [EndFile, End] = Sources.getDecomposedLoc(
      Sources.getExpansionRange(Var->getLocation()).getEnd());
  std::optional<StringRef> Text = Sources.getBufferDataOrNone(File);
  if (!Text || File != EndFile)
    return false;

  // The declaration's range may start after an attribute that Clang ignored.
  size_t LineBreak = Text->rfind('\n', Begin);
  unsigned From = LineBreak == StringRef::npos ? 0 : LineBreak + 1;
  bool Managed = false;
  for (const Token &Tok : rawTokens(PP, File, From, End + 1)) {
    if (Tok.isOneOf(tok::semi, tok::l_brace, tok::r_brace) &&
        Sources.getFileOffset(Tok.getLocation()) < Begin)
      Managed = false;
    else if (Tok.is(tok::raw_identifier))
      forEachName(PP, Tok.getRawIdentifier(),
                  [&](StringRef Name) { Managed |= Name == "__managed__"; });
  }
  return Managed;
}

} // namespace

facts::Space memorySpace(const VarDecl *Var, Preprocessor &PP) {
  using facts::Space;
  if (!Var->hasGlobalStorage() || !PP.getLangOpts().CUDA)
    return Space::Host;
  if (const CXXRecordDecl *Class = Var->getType()->getAsCXXRecordDecl();
      isa_and_nonnull<ClassTemplateSpecializationDecl>(Class) &&
      (nameOf(Class) == "texture" || nameOf(Class) == "surface") &&
      outerNamespace(Class).empty())
    return Space::Texture;

  Space Lives = Space::Host;
  for (const VarDecl *Redeclaration : Var->redecls()) {
    if (isWrittenManaged(Redeclaration, PP))
      return Space::Managed;
    if (hasWritten<CUDAConstantAttr>(Redeclaration))
      Lives = Space::Constant;
    else if (hasWritten<CUDADeviceAttr>(Redeclaration) && Lives == Space::Host)
      Lives = Space::Device;
  }
  return Var->hasAttr<CUDASharedAttr>() ? Space::Host : Lives;
}

} // namespace cudatidy::lowering
