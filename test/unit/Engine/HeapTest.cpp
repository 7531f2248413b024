//===- HeapTest.cpp - Tests of objects, loads and stores ------------------===//

#include "Engine/Heap.h"
#include "gtest/gtest.h"

using namespace cudatidy;
using namespace cudatidy::analysis;

namespace {

Value number(int64_t N) { return Value::integer(N); }

class HeapTest : public testing::Test {
protected:
  Value object(Object::Kind Is = Object::Heap) {
    return H.create({.Is = Is}, number(0));
  }
  Value holding(const Value &V) {
    Value Cell = object();
    H.store(Cell, Word, V);
    return Cell;
  }
  Value either(const Value &A, const Value &B) { return H.join(A, B, 1); }
  std::string_view doubtOn(const Value &V) const {
    return doubtName(Log.Doubts[V.From.Lost].Kind);
  }

  Bounds Limits;
  Trace Log;
  Unknowns Values{Log.Doubts};
  Budget Cost{Limits, Log};
  Memory Now;
  Heap H{Now, Values, Cost, Limits};
};

TEST_F(HeapTest, AForkDoesNotSeeLaterStores) {
  Value Cell = holding(number(1));
  Memory Fork = Now;
  H.store(Cell, Word, number(2));
  EXPECT_EQ(H.load(Cell, Word), number(2));
  EXPECT_TRUE(H.hasChangedSince(Fork, H.nextId()));
  Now = Fork;
  EXPECT_EQ(H.load(Cell, Word), number(1));
}

TEST_F(HeapTest, TheHostDoesNotReachDeviceMemory) {
  Value Device = object(Object::DeviceMemory);
  H.store(Device, Word, number(1));
  EXPECT_EQ(H.load(Device, Word).Is, Value::Unknown);
}

TEST_F(HeapTest, AnUnknownPointerKeepsItsObjectAndItsDoubt) {
  Value Pointer = Values.fresh(Doubt{DoubtKind::UnseenCall});
  H.store(Pointer, Word, number(1));
  EXPECT_EQ(H.load(Pointer, Word), number(1));
  EXPECT_EQ(doubtOn(H.load(H.offset(Pointer, number(Word)), Word)),
            "unseen-call");
}

TEST_F(HeapTest, AnUnknownIndexLeavesADoubt) {
  Value Array = holding(object());
  EXPECT_EQ(doubtOn(H.load(H.offset(Array, Values.fresh()), Word)),
            "unknown-index");
}

TEST_F(HeapTest, NullJoinsAPointerWithoutLosingIt) {
  Value Pointer = object();
  Value Joined = either(number(0), Pointer);
  EXPECT_EQ(Joined, Pointer);
  EXPECT_TRUE(Joined.has(Value::MaybeNull));
  EXPECT_EQ(either(Value(), Pointer), Pointer);
}

TEST_F(HeapTest, TooManyAlternativesLeaveADoubt) {
  Value Choice;
  for (uint64_t Count = 0; Count < Limits.Alternatives; ++Count)
    Choice = either(Choice, object());
  EXPECT_EQ(H.alternatives(Choice).size(), Limits.Alternatives);
  EXPECT_EQ(doubtOn(either(Choice, object())), "size-limit");
}

TEST_F(HeapTest, AStoreThroughAChoiceMayLeaveEachAsItWas) {
  Value Old = object(), New = object();
  Value Cell = holding(Old);
  H.store(either(Cell, object()), Word, New);
  Value Held = H.load(Cell, Word);
  EXPECT_EQ(H.alternatives(Held).vec(), (std::vector{Old, New}));
}

TEST_F(HeapTest, AMergeKeepsThePointersOfBothBranches) {
  Value Old = object(), New = object();
  Value Cell = holding(Old), Untouched = holding(number(5));
  Memory Else = Now;
  H.store(Cell, Word, New);
  H.merge(Now, Else,
          [&](const Value &A, const Value &B) { return either(A, B); });
  Value Held = H.load(Cell, Word);
  EXPECT_EQ(H.alternatives(Held).vec(), (std::vector{New, Old}));
  EXPECT_EQ(H.load(Untouched, Word), number(5));
}

TEST_F(HeapTest, WideningForgetsOnlyWhatALoopChanged) {
  Value Counter = holding(number(1)), Untouched = holding(number(5));
  Memory Before = Now;
  H.store(Counter, Word, number(2));
  H.widen(Before, H.nextId());
  EXPECT_EQ(doubtOn(H.load(Counter, Word)), "later-iterations");
  EXPECT_EQ(H.load(Untouched, Word), number(5));
}

TEST_F(HeapTest, ClobberingReachesNoDeeperThanAsked) {
  Value Third = holding(number(3));
  Value Second = holding(Third);
  H.clobber(holding(Second), Values.fresh(Doubt{DoubtKind::UnseenCall}), 2);
  EXPECT_EQ(doubtOn(H.load(Second, Word)), "unseen-call");
  EXPECT_EQ(H.load(Third, Word), number(3));
}

TEST_F(HeapTest, AnObjectWithTooManyPartsLeavesADoubt) {
  Limits.Cells = 4;
  Value Array = object();
  for (int64_t Index = 0; Index < 4; ++Index)
    H.store(H.offset(Array, number(Index * Word)), Word, object());
  EXPECT_EQ(doubtOn(H.load(Array, Word)), "size-limit");
}

TEST_F(HeapTest, EqualBytesHaveOneFingerprint) {
  Value Unknown = Values.fresh();
  auto Print = [&](const Value &V) {
    return H.fingerprint(holding(V), number(Word));
  };
  EXPECT_EQ(Print(Unknown), Print(Unknown));
  EXPECT_NE(Print(Unknown), Print(Values.fresh()));
}

} // namespace
