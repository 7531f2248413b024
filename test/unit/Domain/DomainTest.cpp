//===- DomainTest.cpp - Tests of values, paths and memory -----------------===//

#include "Domain/Memory.h"
#include "Domain/Path.h"
#include "gtest/gtest.h"

using namespace cudatidy::analysis;
using enum cudatidy::facts::BinaryOp;

namespace {

const Value X = Value::unknown(hashOf(1));
const Value Y = Value::unknown(hashOf(2));

Value number(int64_t N) { return Value::integer(N); }
Value at(int64_t Offset) {
  return compute(Add, Value::pointer(1), number(Offset));
}
Value atIndex(const Value &Index) {
  return compute(Add, Value::pointer(1), Index);
}

TEST(Value, FoldsIntegers) {
  EXPECT_EQ(compute(Sub, number(2), number(5)).constant(), -3);
  EXPECT_EQ(compute(Rem, number(7), number(4)).constant(), 3);
  EXPECT_EQ(compute(Less, number(-1), number(0)).constant(), 1);
  EXPECT_EQ(compute(UnsignedLess, number(-1), number(0)).constant(), 0);
  EXPECT_EQ(compute(Add, number(INT64_MAX), number(1)).constant(), INT64_MIN);
}

TEST(Value, UndefinedArithmeticIsUnknown) {
  EXPECT_EQ(compute(Div, number(1), number(0)).Is, Value::Unknown);
  EXPECT_EQ(compute(Div, number(INT64_MIN), number(-1)).Is, Value::Unknown);
  EXPECT_EQ(compute(Shl, number(1), number(64)).Is, Value::Unknown);
}

TEST(Value, TruncatesWithOrWithoutTheSign) {
  EXPECT_EQ(truncate(number(0x1ff), 8, /*Signed=*/true).constant(), -1);
  EXPECT_EQ(truncate(number(0x1ff), 8, /*Signed=*/false).constant(), 255);
  EXPECT_EQ(truncate(X, 32, /*Signed=*/true), X);
}

TEST(Value, OneComputationGivesOneUnknown) {
  EXPECT_EQ(compute(Rem, X, Y), compute(Rem, X, Y));
  EXPECT_NE(compute(Rem, X, Y), compute(Rem, Y, X));
  EXPECT_EQ(compute(Add, X, Y), compute(Add, Y, X));
}

TEST(Value, KeepsAKnownDistanceFromAnUnknown) {
  Value Next = compute(Add, X, number(1));
  EXPECT_EQ(compute(Equal, Next, X).constant(), 0);
  EXPECT_EQ(compute(Less, X, Next).constant(), 1);
  EXPECT_EQ(
      compute(Sub, compute(Mul, Next, number(8)), compute(Mul, X, number(8)))
          .constant(),
      8);
  EXPECT_EQ(compute(Equal, X, Y).constant(), std::nullopt);
}

TEST(Value, ComparesOnlyCertainAddresses) {
  Value Pointer = Value::pointer(1);
  EXPECT_EQ(compute(Equal, Pointer, Value::pointer(2)).constant(), 0);
  EXPECT_EQ(compute(Equal, Pointer, number(0)).constant(), 0);
  Pointer.Traits = Value::MaybeNull;
  EXPECT_EQ(compute(Equal, Pointer, number(0)).constant(), std::nullopt);
  Pointer.Traits = Value::Assumed;
  EXPECT_EQ(compute(Equal, Pointer, Value::pointer(2)).constant(),
            std::nullopt);
}

TEST(Value, AResultKeepsTheDoubtOfItsInput) {
  EXPECT_EQ(compute(Xor, X, Y.lostTo(7)).From.Lost, 7U);
  EXPECT_EQ(compute(Add, Value::pointer(1), Y.lostTo(7)).From.Lost, 7U);
  EXPECT_EQ(Y.lostTo(7), Y);
}

TEST(Path, DecidesATestAndItsOpposite) {
  Path Smaller = assume(nullptr, compute(Less, X, Y), true);
  EXPECT_EQ(decide(&Smaller, compute(Less, X, Y)), true);
  EXPECT_EQ(decide(&Smaller, compute(LessEqual, Y, X)), false);
  EXPECT_EQ(decide(&Smaller, X), std::nullopt);
  EXPECT_EQ(decide(nullptr, number(3)), true);
  EXPECT_EQ(decide(nullptr, Value()), std::nullopt);
}

TEST(Path, OppositeOutcomesExcludeEachOther) {
  Path Then = assume(nullptr, X, true);
  Path Other = assume(nullptr, Y, true);
  Path Else = assume(&Other, compute(Equal, X, number(0)), true);
  EXPECT_TRUE(areCompatible(&Then, &Other));
  EXPECT_FALSE(areCompatible(&Then, &Else));
  EXPECT_TRUE(areCompatible(&Then, nullptr));
}

TEST(Path, TwoPathsTogetherMayEntailAThird) {
  Path OnX = assume(nullptr, X, true);
  Path OnY = assume(nullptr, Y, true);
  Path Both = assume(&OnX, Y, true);
  EXPECT_EQ(commonStart(&Both, &OnX), &OnX);
  EXPECT_TRUE(implies(&Both, &OnX));
  EXPECT_FALSE(implies(&OnX, &Both));
  EXPECT_FALSE(isEntailed(&Both, &OnY));
  EXPECT_TRUE(isEntailed(&Both, &OnY, &OnX));
}

TEST(Path, AGenericStepIsSampledOnlyIfAllAroundItAre) {
  Path Blind = genericStep(nullptr, X, /*Sampled=*/false);
  EXPECT_TRUE(assume(&Blind, Y, true).Generic);
  EXPECT_FALSE(genericStep(&Blind, Y, /*Sampled=*/true).Sampled);
  EXPECT_TRUE(genericStep(nullptr, Y, /*Sampled=*/true).Sampled);
}

TEST(Contents, AStoreLeavesItsNeighbours) {
  Contents Bytes(number(0));
  Bytes.store(at(8), 8, X);
  EXPECT_EQ(Bytes.load(at(8), 8), X);
  EXPECT_EQ(Bytes.load(at(0), 8), number(0));
  EXPECT_EQ(Bytes.load(at(16), 8), number(0));
}

TEST(Contents, APartlyOverwrittenValueIsUnknown) {
  Contents Bytes;
  Bytes.store(at(0), 8, Value::pointer(2));
  Bytes.store(at(4), 4, number(1));
  EXPECT_EQ(Bytes.load(at(0), 8).Is, Value::Unknown);
  EXPECT_EQ(Bytes.load(at(4), 4), number(1));
}

TEST(Contents, UnknownBytesReadTheSameEachTime) {
  Contents Bytes(X);
  Value Before = Bytes.load(at(8), 4);
  Bytes.store(at(0), 4, number(1));
  EXPECT_EQ(Bytes.load(at(8), 4), Before);
  EXPECT_NE(Bytes.load(at(12), 4), Before);
}

TEST(Contents, AnUnknownIndexMayHitAnyElement) {
  Contents Bytes(number(0));
  Bytes.store(at(0), 4, number(5));
  Bytes.store(atIndex(X), 4, number(9));
  EXPECT_EQ(Bytes.load(atIndex(X), 4), number(9));
  EXPECT_EQ(Bytes.load(atIndex(Y), 4).Is, Value::Unknown);
  EXPECT_EQ(Bytes.load(at(0), 4).Is, Value::Unknown);
}

TEST(Contents, AnUnknownIndexStaysWithinItsMember) {
  Contents Bytes(number(0));
  Bytes.store(at(16), 4, number(5));
  Value Element = atIndex(X);
  Element.Span = 16;
  Bytes.store(Element, 4, number(9));
  EXPECT_EQ(Bytes.load(at(16), 4), number(5));
}

TEST(Contents, ACopyKeepsPointersAndTheFingerprint) {
  Contents Source, Target(number(0));
  Source.store(at(8), 8, Value::pointer(2));
  Target.copy(at(32), Source, at(0), 16);
  EXPECT_EQ(Target.load(at(40), 8), Value::pointer(2));
  EXPECT_EQ(Target.fingerprint(at(32), 16), Source.fingerprint(at(0), 16));
  Target.store(at(32), 4, number(1));
  EXPECT_NE(Target.fingerprint(at(32), 16), Source.fingerprint(at(0), 16));
}

TEST(Contents, AMergeJoinsOnlyWhatDiffers) {
  Contents A(number(0));
  A.store(at(0), 8, X);
  Contents B = A;
  B.store(at(8), 8, number(1));
  Contents Merged =
      Contents::merge(A, B, [](const Value &, const Value &) { return Y; });
  EXPECT_EQ(Merged.load(at(0), 8), X);
  EXPECT_EQ(Merged.load(at(8), 8), Y);
}

TEST(Contents, CollapsingLeavesADoubt) {
  Contents Bytes;
  Bytes.store(at(8), 8, Value::pointer(2));
  Bytes.collapse(3);
  EXPECT_EQ(Bytes.numCells(), 1U);
  EXPECT_EQ(Bytes.load(at(8), 8).From.Lost, 3U);
}

TEST(Contents, CollapsingSparesPointersAndThenClasses) {
  const Value Class{.Is = Value::Class, .Ref = 1};
  auto Collapsed = [&](const Value &Other) {
    Contents Bytes;
    Bytes.store(at(0), 8, Class);
    Bytes.store(at(8), 8, Value::pointer(2));
    for (int64_t Word = 2; Word < 20; ++Word)
      Bytes.store(at(8 * Word), 8, Other);
    Bytes.collapse(3);
    EXPECT_EQ(Bytes.load(at(0), 8), Class);
    EXPECT_EQ(Bytes.load(at(16), 8).From.Lost, 3U);
    return Bytes.load(at(8), 8);
  };
  EXPECT_EQ(Collapsed(Value::integer(7)), Value::pointer(2));
  EXPECT_EQ(Collapsed(Value::pointer(4)).Is, Value::Unknown);
}

TEST(Memory, ACopyDiffersOnlyWhereItWasWritten) {
  constexpr ObjectId Last = Memory::Capacity - 1;
  Memory Before;
  Before[1] = std::make_shared<Contents>(X);
  Before[2] = std::make_shared<Contents>(X);
  Memory After = Before;
  After[2] = nullptr;
  After[Last] = std::make_shared<Contents>(Y);
  EXPECT_EQ(After.find(1), Before.find(1));
  EXPECT_NE(Before.find(2), nullptr);
  EXPECT_EQ(Before.find(Last), nullptr);

  std::vector<ObjectId> Changed;
  Before.forEachDifference(
      After, [&](ObjectId Id, auto &, auto &) { Changed.push_back(Id); });
  EXPECT_EQ(Changed, (std::vector<ObjectId>{2, Last}));
}

} // namespace
