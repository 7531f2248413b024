// A test suite that links the checker. The first test must fail.
#include <cuda-tidy/gtest.h>

__device__ int Value;
static const bool Installed = cudatidy::GTestListener::install();

static void misuse() {
  const int One = 1;
  cudaMemcpyToSymbol("Value", &One, sizeof One);
}

TEST(Linked, Faulty) { misuse(); }

TEST(Linked, Expected) {
  misuse();
  EXPECT_EQ(cuda_tidy_finding_count(), 1U);
  cuda_tidy_clear_findings();
}
