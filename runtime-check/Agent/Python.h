//===- Python.h - The Python frames of the calling thread -------*- C++ -*-===//
//
// Extensions call CUDA with the GIL released, and the C API for frames needs
// it. But only a thread itself changes its frames, and they keep their code
// alive, so the interpreter's structs can be read directly.
//
//===----------------------------------------------------------------------===//

#ifndef CUDATIDY_RUNTIME_AGENT_PYTHON_H
#define CUDATIDY_RUNTIME_AGENT_PYTHON_H

#include "Report/Finding.h"

namespace cudatidy::rt {

/// Looks for a CPython of a known version in the process, unless one is found.
void findPython();

/// An address in the interpreter's own binary, or zero if there is none.
uint64_t pythonInterpreter();

/// A hash of the thread's Python stack, or zero if it has none. It is cheap.
uint64_t hashPythonStack();

/// The same stack, innermost first.
std::vector<Frame> readPythonStack();

} // namespace cudatidy::rt

#endif // CUDATIDY_RUNTIME_AGENT_PYTHON_H
