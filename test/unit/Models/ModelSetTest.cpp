//===- ModelSetTest.cpp - Reading and matching model files ----------------===//

#include "Models/ModelSet.h"
#include <gmock/gmock.h>

using namespace cudatidy::models;
using testing::StartsWith;

namespace {

std::string errorOf(llvm::StringRef Text) {
  return llvm::toString(ModelSet().add("a.model", Text));
}

/// The number that the function's model returns, or -1 if it has no model.
int64_t rowOf(llvm::StringRef Text, const Signature &Function) {
  ModelSet Set;
  EXPECT_EQ(llvm::toString(Set.add("a.model", Text)), "");
  const Model *Found =
      Set.find(Function, [](const Model &M) { return !M.BuiltIn; });
  return Found ? Found->Steps.at(0).Terms.at(0).Number : -1;
}

TEST(Models, TheClosestPatternWins) {
  constexpr llvm::StringLiteral Text = R"(
<acme/*> => return 1
a::* => return 2
a::f* => return 3
a::f => return 4
a::f/2 => return 5
a::f(Device) => return 6
)";
  EXPECT_EQ(rowOf(Text, {"g"}), -1);
  EXPECT_EQ(rowOf(Text, {"g", 0, "", "/src/acme/g.h"}), 1);
  EXPECT_EQ(rowOf(Text, {"a::g", 0, "", "/src/acme/g.h"}), 2);
  EXPECT_EQ(rowOf(Text, {"a::fg"}), 3);
  EXPECT_EQ(rowOf(Text, {"a::f", 1}), 4);
  EXPECT_EQ(rowOf(Text, {"a::f", 2}), 5);
  EXPECT_EQ(rowOf(Text, {"a::f", 2, "Device"}), 6);
}

TEST(Models, GroupsCommentsAndContinuations) {
  constexpr llvm::StringLiteral Text =
      "{a,b}::{,try_}f # one\r\n\r\n  gl[A-Z]* P::operator*\r\n  => return "
      "1\r\n";
  for (const char *Name : {"a::f", "b::try_f", "glFlush", "P::operator*"})
    EXPECT_EQ(rowOf(Text, {Name}), 1) << Name;
  for (const char *Name : {"one", "global", "gl", "P::operator+"})
    EXPECT_EQ(rowOf(Text, {Name}), -1) << Name;
}

TEST(Models, AUsersPrefixWinsOverABuiltInName) {
  ModelSet Set;
  auto Find = [&] {
    return Set.find({"pthread_mutex_lock"}, [](const Model &) { return true; });
  };
  EXPECT_TRUE(Find()->has(Action::Lock));
  ASSERT_EQ(llvm::toString(Set.add("a.model", "pthread_* => nothing")), "");
  EXPECT_FALSE(Find()->has(Action::Lock));
  EXPECT_NE(Set.digest(), ModelSet().digest());
}

TEST(Models, ErrorsNameTheLine) {
  const std::pair<const char *, const char *> Cases[] = {
      {"f nothing", "1: expected 'NAME => STEP'"},
      {"f =>", "1: expected 'NAME => STEP'"},
      {"=> nothing", "1: expected 'NAME => STEP'"},
      {"\nf => nothing;\n  sleep", "3: unknown step 'sleep'"},
      {"f => nothing;", "1: expected a step after ';'"},
      {"f => lock", "1: 'lock' lacks an operand"},
      {"f => lock 3", "1: 'lock' needs a mutex, not '3'"},
      {"f => allocate this", "1: 'allocate' needs a destination"},
      {"f => free first", "1: unknown operand 'first'"},
      {"f => free arg0 yield", "1: 'yield' is an operand too many"},
      {"f => class tree", "1: unknown kind of class 'tree'"},
      {"a*b => nothing", "1: 'a*b' is not a name"},
      {"* => nothing", "1: '*' is not a name"},
      {"{a, b} => nothing", "1: '{a,' lacks a '}'"},
      {"f => nothing\nf => yield", "2: 'f' already has a row"},
  };
  for (auto [Text, Message] : Cases)
    EXPECT_THAT(errorOf(Text), StartsWith(std::string("a.model:") + Message));
}

} // namespace
