//===- SimplifyTest.cpp - Tests of what the facts leave out ---------------===//

#include "Facts/Verify.h"
#include "LowerSource.h"
#include "gmock/gmock.h"

using namespace cudatidy;
using namespace cudatidy::facts;
using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;

namespace {

std::string codeOf(const std::string &Body) {
  Unit U =
      lowerSource("int g(int); void never(); void f(int n) {" + Body + "}");
  EXPECT_FALSE(U.HasErrors);
  EXPECT_TRUE(isWellFormed(U));
  return printed(U, "^f$");
}

TEST(Simplify, AVariableThatIsSetOnceNeedsNoMemory) {
  EXPECT_THAT(codeOf("int once = g(n); g(once); g(once);"),
              Not(ContainsRegex("Local|Store|Load")));
}

TEST(Simplify, OtherVariablesKeepTheirMemory) {
  EXPECT_THAT(codeOf("int twice = 1; twice = g(n); g(twice);"),
              HasSubstr("'twice'"));
  EXPECT_THAT(codeOf("int maybe; if (n) maybe = 1; g(maybe);"),
              HasSubstr("'maybe'"));
  EXPECT_THAT(codeOf("int lent = 1; void h(int *); h(&lent); g(lent);"),
              HasSubstr("'lent'"));
}

TEST(Simplify, ConstantsAreFolded) {
  std::string Text = codeOf("int a = 200, b = a + 100; g((unsigned char)b);");
  EXPECT_THAT(Text, HasSubstr("Int 44"));
  EXPECT_THAT(Text, Not(ContainsRegex("Binary|Truncate")));
}

TEST(Simplify, CodeThatCannotRunIsRemoved) {
  for (const char *Body :
       {"int off = 0; if (off) never(); else g(n);", "g(n); return; never();",
        "goto end; never(); end: g(n);"}) {
    EXPECT_THAT(codeOf(Body), Not(HasSubstr("'never'"))) << Body;
    EXPECT_THAT(codeOf(Body), HasSubstr("'g'")) << Body;
  }
}

TEST(Simplify, CodeThatAGotoLeadsToIsKept) {
  EXPECT_THAT(codeOf("if (n) goto in; if (0) { in: g(n); }"), HasSubstr("'g'"));
  EXPECT_THAT(codeOf("if (n) goto on; return; on: g(n);"), HasSubstr("'g'"));
}

TEST(Simplify, AMacrosLoopIsNoLoop) {
  EXPECT_THAT(codeOf("do { g(n); } while (0);"), Not(HasSubstr("Loop")));
  EXPECT_THAT(codeOf("do { g(n); } while (g(0));"), HasSubstr("Loop"));
}

TEST(Prune, AHeadersUnusedHelpersGoUnlessTheyUseCuda) {
  Unit U = lowerSource(R"(
    #include "/shared.h"
    static int own() { return 1; }
    int f() { return used(); })",
                       "/project/a.cu", R"(
    static const int Unread[2] = {1, 2};
    static const int Read[2] = {3, 4};
    static int unused() { return Unread[1]; }
    static int used() { return Read[1]; }
    int exported() { return 0; }
    static __global__ void kernel() {}
    static void launches() { kernel<<<1, 1>>>(); })");
  ASSERT_TRUE(isWellFormed(U));
  std::string Text = printed(U, "^");
  for (const char *Kept : {"function own", "function used", "global Read",
                           "function exported", "function launches"})
    EXPECT_THAT(Text, HasSubstr(Kept));
  EXPECT_THAT(Text, Not(ContainsRegex("unused|Unread")));
}

} // namespace
