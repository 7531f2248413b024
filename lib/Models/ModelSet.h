//===- ModelSet.h - Finds the model of a function ---------------*- C++ -*-===//

#ifndef CUDATIDY_MODELS_MODELSET_H
#define CUDATIDY_MODELS_MODELSET_H

#include "Models/Model.h"
#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/Support/Error.h"
#include <memory>

namespace cudatidy::models {

/// What a pattern can ask of a function.
struct Signature {
  /// Qualified, without template arguments or inline namespaces.
  llvm::StringRef Name;
  size_t Parameters = 0;
  /// The plain name of the class that the first parameter is or points to.
  llvm::StringRef FirstClass;
  /// The path of the file that declares it.
  llvm::StringRef Header;
  /// Prefixes shorter than this do not count.
  size_t ShortestPrefix = 1;
};

/// The built-in models, under those of the user's files. Copies are cheap.
class ModelSet {
public:
  ModelSet();

  /// Adds a file's rows, which win over all earlier ones.
  llvm::Error add(llvm::StringRef File, llvm::StringRef Text);
  llvm::Error addFile(llvm::StringRef Path);
  /// Adds the files of the check option Models, which ';' separates. A relative
  /// path is tried from the source file's folder, each one above it, and then
  /// the current one.
  llvm::Error addListed(llvm::StringRef Paths, llvm::StringRef SourceFile);

  /// The model of the closest pattern, among those that Applies accepts. It
  /// lives as long as this set.
  const Model *find(const Signature &Function,
                    llvm::function_ref<bool(const Model &)> Applies) const;
  /// The model of exactly the pattern `Scope::*`.
  const Model *findScope(llvm::StringRef Scope) const;

  /// Equal for sets to which the same texts were added.
  const std::string &digest() const { return Digest; }

private:
  struct Layer;
  static std::shared_ptr<const Layer> builtIn();

  /// The one that wins comes last.
  std::vector<std::shared_ptr<const Layer>> Layers;
  std::string Digest;
};

} // namespace cudatidy::models

#endif // CUDATIDY_MODELS_MODELSET_H
