//===- CoverageTest.cpp - Tests of verdicts, and how they are written -----===//

#include "Report/Report.h"
#include "gmock/gmock.h"
#include <nlohmann/json.hpp>
#include <set>

using namespace cudatidy;
using nlohmann::json;
using testing::HasSubstr;
using testing::Not;
using testing::StartsWith;

namespace {

CheckedUse undecided(unsigned Line, DoubtKind Kind) {
  return {{"/project/a.cu", Line, 3},
          UseVerdict::Undecided,
          Kind,
          {"/project/b.cu", 9, 1},
          "attach"};
}

class CoverageTest : public testing::Test {
protected:
  json parsed(Format F) { return json::parse(render(R, F, Code)); }

  Report R{.Root = "/project",
           .Decided =
               UseCoverage{{{{"/project/a.cu", 1, 3}, UseVerdict::Safe},
                            {{"/project/a.cu", 2, 3}, UseVerdict::Faulty},
                            undecided(3, DoubtKind::UnseenCall),
                            undecided(4, DoubtKind::Graph),
                            undecided(5, DoubtKind::Graph)}}};
  Sources Code;
};

TEST(Doubts, EachHasItsOwnNameAReasonAndARemedy) {
  std::set<std::string_view> Names;
  for (const DoubtKind Kind : AllDoubts) {
    EXPECT_TRUE(Names.insert(doubtName(Kind)).second) << doubtName(Kind);
    EXPECT_NE(undecided(1, Kind).reason(), "");
    EXPECT_NE(doubtRemedy(Kind), "");
    EXPECT_THAT(undecided(1, Kind).message(), Not(HasSubstr("{}")));
  }
}

TEST(Doubts, AMessageNamesTheFunctionAndTheRemedy) {
  CheckedUse Use = undecided(1, DoubtKind::UnseenCall);
  EXPECT_THAT(Use.reason(), StartsWith("'attach' has no body"));
  EXPECT_EQ(Use.message(),
            Use.reason() + "; " + std::string(doubtRemedy(Use.Doubt)));
  Use.Function.clear();
  EXPECT_THAT(Use.reason(), StartsWith("a function has no body"));
}

TEST_F(CoverageTest, TheCommonestDoubtComesFirst) {
  const auto Groups = R.Decided->byDoubt();
  ASSERT_EQ(Groups.size(), 2U);
  ASSERT_EQ(Groups[0].size(), 2U);
  EXPECT_EQ(Groups[0][0]->Where.Line, 4U);
  EXPECT_EQ(Groups[1][0]->Doubt, DoubtKind::UnseenCall);
}

TEST_F(CoverageTest, JsonCountsAFaultyUseAsDecided) {
  json Document = parsed(Format::Json);
  EXPECT_EQ(Document["complete"], true);
  json &Coverage = Document["coverage"];
  EXPECT_EQ(Coverage["uses"], 5);
  EXPECT_EQ(Coverage["decided"], 2);
  EXPECT_EQ(Coverage["partOfBuild"], false);
  ASSERT_EQ(Coverage["undecided"].size(), 3U);
  json &Use = Coverage["undecided"][0];
  EXPECT_EQ(Use["doubt"], "unseen-call");
  EXPECT_EQ(Use["message"], R.Decided->Uses[2].message());
  EXPECT_EQ(Use["location"]["file"], "a.cu");
  EXPECT_EQ(Use["location"]["line"], 3);
  EXPECT_EQ(Use["cause"]["file"], "b.cu");
}

TEST_F(CoverageTest, SarifHasNotificationsAndNoResults) {
  R.Decided->PartOfBuild = true;
  json Run = parsed(Format::Sarif)["runs"][0];
  EXPECT_EQ(Run["results"], json::array());
  EXPECT_EQ(Run["properties"]["coverage"],
            (json{{"uses", 5}, {"decided", 2}, {"partOfBuild", true}}));
  EXPECT_EQ(Run["tool"]["driver"]["notifications"].size(), AllDoubts.size());
  EXPECT_EQ(Run["invocations"][0]["executionSuccessful"], true);
  json &Notes = Run["invocations"][0]["toolExecutionNotifications"];
  ASSERT_EQ(Notes.size(), 3U);
  EXPECT_EQ(Notes[0]["level"], "note");
  EXPECT_EQ(Notes[0]["descriptor"]["id"], "unseen-call");
  EXPECT_EQ(Notes[0]["locations"][0]["physicalLocation"]["region"]["startLine"],
            3);
}

TEST_F(CoverageTest, OtherFormatsShowNoUndecidedUse) {
  EXPECT_EQ(render(R, Format::Text, Code), "");
  EXPECT_EQ(render(R, Format::GitHub, Code), "");
  EXPECT_EQ(parsed(Format::GitLab), json::array());
}

TEST_F(CoverageTest, AReportThatCountsNoUsesClaimsNoCoverage) {
  R.Decided.reset();
  EXPECT_FALSE(parsed(Format::Json).contains("coverage"));
  EXPECT_FALSE(parsed(Format::Sarif)["runs"][0].contains("properties"));
}

} // namespace
