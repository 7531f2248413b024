//===- FakeSuite.cpp - A suite that links the checker; one test must fail -===//

#include "FakeCupti.h"
#include <atomic>
#include <cuda-tidy/gtest.h>
#include <thread>

[[maybe_unused]] static const bool Installed =
    cudatidy::GTestListener::install();

TEST(Linked, Faulty) { fakeInvalidSymbol("Gain"); }

TEST(Linked, CountsAndClears) {
  for (int Round = 0; Round != 2; ++Round) {
    fakeInvalidSymbol(nullptr);
    ASSERT_EQ(cuda_tidy_finding_count(), 1U);
    EXPECT_NE(cuda_tidy_finding_text(0), nullptr);
    EXPECT_EQ(cuda_tidy_finding_text(1), nullptr);
    cuda_tidy_clear_findings();
  }
  EXPECT_TRUE(cuda_tidy_is_checking());
}

TEST(Linked, Ignores) {
  cuda_tidy_ignore_begin();
  fakeInvalidSymbol(nullptr);
  cuda_tidy_ignore_end();
  EXPECT_EQ(cuda_tidy_finding_count(), 0U);
}

// It runs with --predict=all.
TEST(Linked, DeclaresSynchronisation) {
  std::atomic<int> Turn = 0;
  std::thread Other([&] {
    while (Turn != 1)
      std::this_thread::yield();
    cuda_tidy_acquire(&Turn);
    cuda_tidy_lock_acquired(&Installed);
    fakeUpload(2);
    cuda_tidy_lock_releasing(&Installed);
    Turn = 2;
  });
  fakeUpload(1);
  cuda_tidy_release(&Turn);
  Turn = 1;
  while (Turn != 2)
    std::this_thread::yield();
  cuda_tidy_lock_acquired(&Installed);
  fakeDownload();
  cuda_tidy_lock_releasing(&Installed);
  Other.join();
  EXPECT_EQ(cuda_tidy_finding_count(), 0U);
}
