//===- Printer.h - A trace as text ------------------------------*- C++ -*-===//

#ifndef CUDATIDY_TRACE_PRINTER_H
#define CUDATIDY_TRACE_PRINTER_H

#include "Trace/Trace.h"
#include "llvm/Support/raw_ostream.h"

namespace cudatidy::analysis {

/// Prints each event with its accesses and the gaps after it, for --dump-trace.
/// The format is for people, and may change.
void print(llvm::raw_ostream &OS, const Trace &T, const Program &P);

} // namespace cudatidy::analysis

#endif // CUDATIDY_TRACE_PRINTER_H
