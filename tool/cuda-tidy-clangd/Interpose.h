//===- Interpose.h - Changing clangd's behaviour at link time ---*- C++ -*-===//

#ifndef CUDATIDY_CLANGD_INTERPOSE_H
#define CUDATIDY_CLANGD_INTERPOSE_H

// clangd is installed as static libraries with no headers, and its extension
// points are in those headers. So it is changed with the linker's --wrap, at a
// few functions whose parameters are all public types of Clang and LLVM.
//
// For a mangled name, clangd's calls go to the function declared
// REPLACES(name), and the function declared ORIGINAL(name) is the one that they
// meant. A member function takes its object as the first parameter.
// CMakeLists.txt gathers the names from the sources. If one is gone from
// another LLVM, the link fails.

#define ORIGINAL(Name) __asm__("__real_" Name)
#define REPLACES(Name) __asm__("__wrap_" Name)

#endif // CUDATIDY_CLANGD_INTERPOSE_H
