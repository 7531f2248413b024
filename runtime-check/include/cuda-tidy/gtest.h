//===- gtest.h - Findings as GoogleTest failures ----------------*- C++ -*-===//

#ifndef CUDA_TIDY_GTEST_H
#define CUDA_TIDY_GTEST_H

#include <cuda-tidy/runtime.h>

#include <gtest/gtest.h>

namespace cudatidy {

/// Fails each test during which there is a finding that it does not clear.
class GTestListener : public testing::EmptyTestEventListener {
public:
  /// Call it once, before RUN_ALL_TESTS(). With gtest_main, call it in the
  /// initialiser of a global variable.
  static bool install() {
    testing::UnitTest::GetInstance()->listeners().Append(new GTestListener);
    return true;
  }

  void OnTestStart(const testing::TestInfo &) override {
    cuda_tidy_keep_findings();
  }

  void OnTestEnd(const testing::TestInfo &Test) override {
    for (size_t I = 0; I != cuda_tidy_finding_count(); ++I)
      ADD_FAILURE_AT(Test.file(), Test.line()) << cuda_tidy_finding_text(I);
    cuda_tidy_keep_findings();
  }
};

} // namespace cudatidy

#endif // CUDA_TIDY_GTEST_H
