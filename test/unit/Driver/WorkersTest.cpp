//===- WorkersTest.cpp ----------------------------------------------------===//

#include "Driver/Workers.h"
#include "gmock/gmock.h"
#include <csignal>
#include <unistd.h>

using namespace cudatidy::driver;
using testing::HasSubstr;

/// Runs Faulty between two sound tasks, and gives what was said of it.
static std::string between(llvm::function_ref<std::string()> Faulty) {
  const std::string Large(1 << 20, 'x');
  std::vector<std::string> Results(3);
  runIsolated(
      "parser", Results.size(),
      {/*Jobs=*/2, std::chrono::seconds(2), /*MemoryMiB=*/512},
      [&](size_t I) { return I == 1 ? Faulty() : Large; },
      [&](size_t I, llvm::Expected<std::string> Sent) {
        Results[I] = Sent ? *Sent : toString(Sent.takeError());
      });
  EXPECT_TRUE(Results[0] == Large && Results[2] == Large);
  return Results[1];
}

TEST(Workers, ACrashLosesNothingElse) {
  EXPECT_THAT(between([] { return std::to_string(std::raise(SIGSEGV)); }),
              HasSubstr("the parser crashed: Segmentation fault"));
}

TEST(Workers, TimeIsLimited) {
  EXPECT_THAT(between([] { return std::to_string(pause()); }),
              HasSubstr("took more than 2 s"));
}

TEST(Workers, MemoryIsLimited) {
  EXPECT_THAT(between([] { return std::string(1 << 30, 'x'); }),
              HasSubstr("out of memory under a limit of 512 MiB"));
}
