//===- FixesTest.cpp ------------------------------------------------------===//

#include "Driver/Fixes.h"
#include "../Scratch.h"
#include "Report/Files.h"

using namespace cudatidy;
using namespace cudatidy::driver;
using testing::HasSubstr;

namespace {

class Fixes : public ScratchTest {
protected:
  void SetUp() override {
    ScratchTest::SetUp();
    File.Path = write("a.cu", "one two three");
    File.Read[File.Path] = hashContents("one two three");
  }
  Edit edit(unsigned Offset, unsigned Length, const char *Text) const {
    return {File.Path, Offset, Length, Text};
  }
  /// Gives the file's text afterwards.
  std::string apply(const std::vector<std::vector<Edit>> &All) {
    std::vector<Finding> Findings;
    for (const std::vector<Edit> &Fix : All)
      Findings.emplace_back().Fix = Fix;
    Result = applyFixes(Findings, File, /*DespiteErrors=*/false);
    std::string Text;
    EXPECT_FALSE(readFile(File.Path, Text));
    return Text;
  }
  std::string objection() const {
    return Result.Withheld.size() == 1 ? Result.Withheld.front().Message : "";
  }

  SourceFile File;
  FixResult Result;
};

TEST_F(Fixes, MakesARepeatedEditOnce) {
  EXPECT_EQ(apply({{edit(0, 3, "1"), edit(13, 0, "!")}, {edit(13, 0, "!")}}),
            "1 two three!");
  EXPECT_EQ(Result.Applied, 2U);
}

TEST_F(Fixes, InsertsBeforeAReplacementAtTheSamePlace) {
  EXPECT_EQ(apply({{edit(4, 0, "("), edit(4, 3, "2"), edit(7, 0, ")")}}),
            "one (2) three");
}

TEST_F(Fixes, WithholdsTheWholeOfAnOverlappingFix) {
  EXPECT_EQ(apply({{edit(4, 3, "2")}, {edit(0, 3, "1"), edit(6, 3, "")}}),
            "one 2 three");
  EXPECT_THAT(objection(), HasSubstr("overlaps"));
}

TEST_F(Fixes, LeavesAFileThatHasChanged) {
  write("a.cu", "zero one two three");
  EXPECT_EQ(apply({{edit(0, 3, "1")}}), "zero one two three");
  EXPECT_THAT(objection(), HasSubstr("has changed"));
}

} // namespace
