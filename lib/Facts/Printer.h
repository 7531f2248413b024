//===- Printer.h - Facts as text --------------------------------*- C++ -*-===//

#ifndef CUDATIDY_FACTS_PRINTER_H
#define CUDATIDY_FACTS_PRINTER_H

#include "Facts/Facts.h"
#include "llvm/Support/Regex.h"
#include "llvm/Support/raw_ostream.h"

namespace cudatidy::facts {

/// Prints the functions and globals whose qualified names match, for
/// --dump-facts. The format is for people, and may change.
void print(llvm::raw_ostream &OS, const Unit &U, const llvm::Regex &Names);

/// The names of the bits in a set of Access, such as "reads|updates".
std::string describeAccess(uint8_t How);

} // namespace cudatidy::facts

#endif // CUDATIDY_FACTS_PRINTER_H
