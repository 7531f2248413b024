//===- Tokens.cpp - Source text that the AST does not hold ----------------===//

#include "Lower/Tokens.h"

using namespace clang;

namespace cudatidy::lowering {

std::vector<Token> rawTokens(Preprocessor &PP, FileID File, unsigned From,
                             unsigned To) {
  const SourceManager &Sources = PP.getSourceManager();
  StringRef Text = Sources.getBufferData(File);
  Lexer Raw(Sources.getLocForStartOfFile(File), PP.getLangOpts(), Text.begin(),
            Text.begin() + From, Text.end());
  std::vector<Token> Tokens;
  for (Token Tok;; Tokens.push_back(Tok)) {
    Raw.LexFromRawLexer(Tok);
    if (Tok.is(tok::eof) || Sources.getFileOffset(Tok.getLocation()) >= To)
      return Tokens;
  }
}

void forEachName(Preprocessor &PP, StringRef Name,
                 llvm::function_ref<void(StringRef)> Visit) {
  llvm::SmallSetVector<const IdentifierInfo *, 8> Names;
  Names.insert(PP.getIdentifierInfo(Name));
  for (size_t Next = 0; Next < Names.size(); ++Next) {
    const IdentifierInfo *Identifier = Names[Next];
    Visit(Identifier->getName());
    // The history includes macros that have been undefined since.
    for (const MacroDirective *Directive =
             PP.getLocalMacroDirectiveHistory(Identifier);
         Directive; Directive = Directive->getPrevious())
      if (const auto *Definition = dyn_cast<DefMacroDirective>(Directive))
        for (const Token &Tok : Definition->getInfo()->tokens())
          if (Tok.is(tok::identifier))
            Names.insert(Tok.getIdentifierInfo());
  }
}

} // namespace cudatidy::lowering
