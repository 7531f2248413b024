//===- Fuzz.h - The entry point that the fuzzers share ----------*- C++ -*-===//

#ifndef CUDATIDY_TEST_FUZZ_FUZZ_H
#define CUDATIDY_TEST_FUZZ_FUZZ_H

#include "llvm/ADT/StringRef.h"
#include <cstdlib>

/// Each fuzzer defines this. It returns false if a promise has been broken.
static bool holds(llvm::StringRef Input);

// NOLINTNEXTLINE(misc-definitions-in-headers): one file of a fuzzer includes
// it.
extern "C" int LLVMFuzzerTestOneInput(const char *Data, size_t Size) {
  if (!holds({Data, Size}))
    std::abort();
  return 0;
}

#endif // CUDATIDY_TEST_FUZZ_FUZZ_H
