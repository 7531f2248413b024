//===- NameHints.h - Guesses what an unseen function does -------*- C++ -*-===//

#ifndef CUDATIDY_LINK_NAMEHINTS_H
#define CUDATIDY_LINK_NAMEHINTS_H

#include "llvm/ADT/StringRef.h"

namespace cudatidy::analysis {

/// The effects that a library function may have, by the words in its qualified
/// name. An effect only ever silences a rule, so a wrong guess costs a miss.
uint16_t effectsSuggestedBy(llvm::StringRef Name);

/// Whether a function gives a pointer to code that is in no unit.
bool looksUpCode(llvm::StringRef Name);

/// Whether a function is named like those of a common library.
bool isWellKnown(llvm::StringRef Name);

} // namespace cudatidy::analysis

#endif // CUDATIDY_LINK_NAMEHINTS_H
