//===- ClangAST.h - The Clang headers that lowering uses --------*- C++ -*-===//
//
// They are slow to compile, so they are precompiled once.
//
//===----------------------------------------------------------------------===//

#ifndef CUDATIDY_LOWER_CLANGAST_H
#define CUDATIDY_LOWER_CLANGAST_H

#include "clang/AST/ASTContext.h"
#include "clang/AST/Attr.h"
#include "clang/AST/DeclCXX.h"
#include "clang/AST/DeclFriend.h"
#include "clang/AST/DeclTemplate.h"
#include "clang/AST/ExprCXX.h"
#include "clang/AST/Mangle.h"
#include "clang/AST/RecordLayout.h"
#include "clang/AST/StmtCXX.h"
#include "clang/AST/StmtOpenMP.h"
#include "clang/Basic/SourceManager.h"
#include "clang/Lex/Lexer.h"
#include "clang/Lex/Preprocessor.h"

#endif // CUDATIDY_LOWER_CLANGAST_H
