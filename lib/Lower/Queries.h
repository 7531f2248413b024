//===- Queries.h - Small questions about the AST ----------------*- C++ -*-===//

#ifndef CUDATIDY_LOWER_QUERIES_H
#define CUDATIDY_LOWER_QUERIES_H

#include "Lower/ClangAST.h"

namespace cudatidy::lowering {

/// The plain identifier, or nothing for an operator, constructor or the like.
llvm::StringRef nameOf(const clang::NamedDecl *D);
/// The name of the outermost namespace around D, or nothing.
llvm::StringRef outerNamespace(const clang::Decl *D);

/// The names around D, each followed by "::", as a user would write them and
/// without template arguments.
std::string scopeOf(const clang::Decl *D);
std::string qualifiedName(const clang::NamedDecl *D);

/// Whether the source says so. Clang adds such attributes by itself too.
template <class Attr> bool hasWritten(const clang::Decl *D) {
  return llvm::any_of(D->specific_attrs<Attr>(),
                      [](const Attr *A) { return !A->isImplicit(); });
}

bool isKernel(const clang::FunctionDecl *F);
bool runsOnHost(const clang::FunctionDecl *F);

/// The class's definition, if it has one that can be laid out.
const clang::RecordDecl *recordOf(clang::QualType T);
const clang::CXXRecordDecl *classOf(clang::QualType T);
/// Whether a value of this type lives in memory and not in a register.
bool isAggregate(clang::QualType T);
/// In bytes, or 0 if unknown. A reference has a pointer's size.
int64_t sizeOf(const clang::ASTContext &Context, clang::QualType T);
/// The distance between two elements of this type. The rows of `int A[m][n]`
/// are taken to be long, which keeps them apart.
int64_t strideOf(const clang::ASTContext &Context, clang::QualType T);
int64_t offsetOf(const clang::FieldDecl *Field);
/// Where a direct base, or any virtual one, lies in a whole Derived.
int64_t offsetOf(const clang::CXXRecordDecl *Derived,
                 const clang::CXXBaseSpecifier &Base);
/// A class template's type argument, or a null type.
clang::QualType typeArgument(clang::QualType T, unsigned Index);
/// A class's own typedef of that name, or a null type.
clang::QualType memberType(clang::QualType T, llvm::StringRef Name);
bool isInitialiserList(clang::QualType T);

/// The method of that name with no parameters, in the class or a first base.
const clang::CXXMethodDecl *findMethod(const clang::CXXRecordDecl *Class,
                                       llvm::StringRef Name);

/// For the type of a function, or of a pointer to one: a number that is equal
/// for equal results and parameters. For another type, one that is equal for
/// equal types. Never 0.
uint32_t signatureOf(clang::QualType T);
/// A number that tells the struct or class from others, in any C or C++ unit.
uint32_t signatureOf(const clang::RecordDecl *Record);
/// The same for a member, whatever the template arguments of its class. It is 0
/// for the standard library's, and for a floating-point number.
uint32_t signatureOf(const clang::FieldDecl *Field);

/// The expression that E only stands for or wraps, or null.
const clang::Expr *wrappedBy(const clang::Expr *E);
/// Whether it is `__LINE__` or `__builtin_LINE()`.
bool isLineNumber(const clang::ASTContext &Context, const clang::Expr *E);
std::optional<int64_t> constantOf(const clang::ASTContext &Context,
                                  const clang::Expr *E);

} // namespace cudatidy::lowering

#endif // CUDATIDY_LOWER_QUERIES_H
