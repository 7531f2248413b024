//===- OrderTest.cpp - Tests of comparisons and of happens-before ---------===//

#include "Trace/HappensBefore.h"
#include "gtest/gtest.h"

using namespace cudatidy;
using namespace cudatidy::analysis;
using api::StreamKind;

namespace {

const Doubt Unseen{DoubtKind::UnseenCall};
const Context NeverChose;
const Context Zero{.From = Context::Chosen};
const Context One{.From = Context::Chosen, .Device = Value::integer(1)};

/// "yes", "no", or the name of the doubt.
std::string_view said(const Truth &Answer) {
  if (Answer.doubt())
    return doubtName(Answer.doubt().Kind);
  return Answer.isYes() ? "yes" : "no";
}

Stream stream(StreamKind Kind, uint64_t Id = 0, const Context &Under = Zero) {
  return {.From = Stream::Known, .Kind = Kind, .Id = Id, .Under = &Under};
}

const Stream Legacy = stream(StreamKind::Legacy);
const Stream First = stream(StreamKind::NonBlocking, 1);
const Stream Second = stream(StreamKind::NonBlocking, 2);

TEST(Truth, FollowsKleenesLogic) {
  Truth Maybe = Truth::maybe(Unseen);
  EXPECT_EQ(said(!Maybe), "unseen-call");
  EXPECT_EQ(said(!Truth(true)), "no");
  EXPECT_EQ(said(Maybe & false), "no");
  EXPECT_EQ(said(false & Maybe), "no");
  EXPECT_EQ(said(true & Maybe), "unseen-call");
  EXPECT_EQ(said(Maybe | true), "yes");
  EXPECT_EQ(said(false | Maybe), "unseen-call");
  EXPECT_EQ(said(Maybe & Truth::maybe({DoubtKind::Graph})), "unseen-call");
  EXPECT_EQ(said(Truth::unless({})), "yes");
}

TEST(DoubtTable, NumbersEachDoubtOnce) {
  DoubtTable Table;
  uint32_t Number = Table.number(Unseen);
  EXPECT_EQ(Table.number(Unseen), Number);
  EXPECT_NE(Table.number({DoubtKind::UnseenCall, 1}), Number);
  EXPECT_EQ(Table[Number].Kind, DoubtKind::UnseenCall);
  EXPECT_FALSE(Table[0]);
}

TEST(StreamOrder, HandleZeroDependsOnTheCompilation) {
  EXPECT_EQ(api::defaultStream(0, false), StreamKind::Legacy);
  EXPECT_EQ(api::defaultStream(0, true), StreamKind::PerThread);
  EXPECT_EQ(api::defaultStream(api::LegacyStream, true), StreamKind::Legacy);
  EXPECT_EQ(api::defaultStream(4096, false), std::nullopt);
}

TEST(StreamOrder, OnlyTheLegacyStreamWaitsForOthers) {
  using enum StreamKind;
  for (StreamKind Kind : {PerThread, Blocking, NonBlocking}) {
    EXPECT_EQ(waitsImplicitly(Legacy, Kind), Kind != NonBlocking);
    EXPECT_EQ(waitsImplicitly(Kind, Legacy), Kind != NonBlocking);
    EXPECT_FALSE(waitsImplicitly(Kind, Blocking));
  }
}

TEST(StreamOrder, ABlockingCopyNeedNotBeDone) {
  using enum api::Residence;
  using api::Completion;
  constexpr api::Timing Blocking = api::Timing::Blocking;
  EXPECT_EQ(completionOfCopy(Blocking, Pageable, Device), Completion::Staged);
  EXPECT_EQ(completionOfCopy(Blocking, Device, Device), Completion::Queued);
  EXPECT_EQ(completionOfCopy(Blocking, Pinned, Device), Completion::Done);
  EXPECT_EQ(completionOfCopy(Blocking, Device, Pageable), Completion::Done);
}

TEST(Compare, Contexts) {
  Context Lost{
      .From = Context::Lost, .Device = Value::unknown(1), .Unknown = Unseen};
  Context Created{.From = Context::Chosen, .Created = 1};
  EXPECT_EQ(said(isSameContext(NeverChose, Zero)), "yes");
  EXPECT_EQ(said(isSameContext(Zero, One)), "no");
  EXPECT_EQ(said(isSameContext(Zero, Created)), "no");
  EXPECT_EQ(said(isSameContext(Zero, Lost)), "unseen-call");
}

TEST(Compare, DevicesThatAreChosenAtRunTime) {
  Context Chosen{.From = Context::Chosen, .Device = Value::unknown(1)};
  Context Other{.From = Context::Chosen, .Device = Value::unknown(3)};
  Context Next = Chosen;
  ++Next.Device.Offset;
  EXPECT_EQ(said(isSameContext(Chosen, Chosen)), "yes");
  EXPECT_EQ(said(isSameContext(Chosen, Next)), "no");
  EXPECT_EQ(said(isSameContext(Chosen, Other)), "device-number");
}

TEST(Compare, Streams) {
  EXPECT_EQ(said(areOrdered(First, First)), "yes");
  EXPECT_EQ(said(areOrdered(First, Second)), "no");
  EXPECT_EQ(said(areOrdered(Legacy, stream(StreamKind::Blocking, 3))), "yes");
  EXPECT_EQ(said(areOrdered(stream(StreamKind::PerThread, 1),
                            stream(StreamKind::PerThread, 2))),
            "no");
  EXPECT_EQ(said(areOrdered(First, Stream())), "unknown-stream");
  EXPECT_FALSE(areOrdered(Legacy, stream(StreamKind::Legacy, 0, One)).isYes());
}

TEST(Compare, Locks) {
  Held Writer{.Mutex = Value::pointer(1)};
  Held Reader{.Mutex = Value::pointer(1), .Shared = true};
  EXPECT_EQ(said(excludes(Writer, Reader)), "yes");
  EXPECT_EQ(said(excludes(Reader, Reader)), "no");
  EXPECT_EQ(said(excludes(Writer, {.Mutex = Value::pointer(2)})), "no");
  EXPECT_EQ(said(excludes(Writer, {.Mutex = Value::unknown(1)})),
            "unknown-lock");
  EXPECT_EQ(said(excludes(Writer, {.Mutex = Writer.Mutex, .Unsure = Unseen})),
            "unseen-call");
}

TEST(Compare, Ranges) {
  EXPECT_EQ(said(overlap({0, 0, 8}, {0, 7, 1})), "yes");
  EXPECT_EQ(said(overlap({0, 8, 1}, {0, 0, 8})), "no");
  EXPECT_EQ(said(overlap({0, 0, 0}, {0, 8, 1})), "kernel-access");
  EXPECT_EQ(said(overlap({1, 0, 4}, {3, 0, 4})), "kernel-access");
}

class HappensBeforeTest : public testing::Test {
protected:
  HappensBeforeTest() { T.Threads.resize(3); }

  EventId add(Event E) {
    if (!E.Under)
      E.Under = &Zero;
    T.Events.push_back(std::move(E));
    return T.Events.size() - 1;
  }
  EventId work(const Stream &Queue, ThreadId Thread = 0) {
    return add({.Is = Event::Work, .Thread = Thread, .Queue = Queue});
  }
  EventId after(EventId From, ThreadId Thread, const Doubt &Assumed = {}) {
    return add({.Thread = Thread, .After = {{From, Assumed}}});
  }
  HappensBefore order(Edges From) const { return {T, From, MaxStreams}; }

  /// "yes" if proved edges order the two, "no" if no possible edges do, and
  /// else the doubt on the edge that makes the difference.
  std::string_view doneBefore(EventId A, EventId B) const {
    HappensBefore Possible = order(Edges::Possible);
    HappensBefore Proved = order(Edges::Proved);
    if (Proved.doneBefore(A, B)) {
      EXPECT_TRUE(Possible.doneBefore(A, B));
      return "yes";
    }
    return Possible.doneBefore(A, B)
               ? doubtName(Proved.missingEdge(Possible, A, B).Kind)
               : "no";
  }

  Trace T;
  size_t MaxStreams = 8;
};

TEST_F(HappensBeforeTest, ThreadsAreOrderedOnlyByEdges) {
  EventId Start = add({});
  EventId Worker = after(Start, 1);
  EventId Meanwhile = add({});
  EventId Joined = after(Worker, 2);
  EXPECT_EQ(doneBefore(Start, Joined), "yes");
  EXPECT_TRUE(order(Edges::Possible).concurrent(Worker, Meanwhile));
}

TEST_F(HappensBeforeTest, AnAssumedEdgeIsPossibleButNotProved) {
  EventId Earlier = add({});
  after(Earlier, 1, Unseen);
  EXPECT_EQ(doneBefore(Earlier, add({.Thread = 1})), "unseen-call");
}

TEST_F(HappensBeforeTest, AStreamOrdersOnlyItsOwnWork) {
  EventId Kernel = work(First);
  EXPECT_EQ(doneBefore(Kernel, work(First)), "yes");
  EXPECT_EQ(doneBefore(Kernel, work(Second)), "no");
  EXPECT_EQ(doneBefore(Kernel, work(Legacy)), "no");
}

TEST_F(HappensBeforeTest, AJoinDoesNotWaitForTheDevice) {
  EventId Kernel = work(First, 1);
  after(Kernel, 0);
  EventId Later = work(Second);
  EXPECT_TRUE(order(Edges::Proved).hostBefore(Kernel, Later));
  EXPECT_EQ(doneBefore(Kernel, Later), "no");
}

TEST_F(HappensBeforeTest, AWaitCoversOnlyItsStream) {
  EventId Awaited = work(First), Running = work(Second);
  add({.Is = Event::SyncStream, .Queue = First});
  EventId Later = work(Legacy);
  EXPECT_EQ(doneBefore(Awaited, Later), "yes");
  EXPECT_EQ(doneBefore(Running, Later), "no");
}

TEST_F(HappensBeforeTest, AWaitForADeviceProvesNothingOfAnother) {
  EventId Here = work(First);
  EventId There = work(stream(StreamKind::NonBlocking, 3, One));
  add({.Is = Event::SyncDevice});
  EventId Later = work(Second);
  EXPECT_EQ(doneBefore(Here, Later), "yes");
  EXPECT_FALSE(order(Edges::Proved).doneBefore(There, Later));
}

TEST_F(HappensBeforeTest, AnEventCoversTheWorkBeforeItsRecord) {
  Value Handle = Value::pointer(1);
  EventId Before = work(First);
  add({.Is = Event::Record, .Queue = First, .Handle = Handle});
  EventId After = work(First);
  add({.Is = Event::StreamWait, .Queue = Second, .Handle = Handle});
  EventId Later = work(Second);
  EXPECT_EQ(doneBefore(Before, Later), "yes");
  EXPECT_EQ(doneBefore(After, Later), "no");
}

TEST_F(HappensBeforeTest, AnUnknownStreamMayLinkTwoOthers) {
  EventId Kernel = work(First);
  work(Stream());
  EXPECT_EQ(doneBefore(Kernel, work(Second)), "unknown-stream");
}

TEST_F(HappensBeforeTest, AWaitInABranchIsProvedOnlyThere) {
  Path Branch = assume(nullptr, Value::unknown(1), true);
  EventId Kernel = work(First);
  add({.Is = Event::SyncStream, .On = &Branch, .Queue = First});
  EventId Inside = add({.Is = Event::Work, .On = &Branch, .Queue = Legacy});
  EXPECT_EQ(doneBefore(Kernel, Inside), "yes");
  EXPECT_EQ(doneBefore(Kernel, work(Second)), "conditional");
}

TEST_F(HappensBeforeTest, WaitsInBothBranchesAreOneWait) {
  Path Then = assume(nullptr, Value::unknown(1), true);
  Path Else = assume(nullptr, Value::unknown(1), false);
  EventId Kernel = work(First);
  add({.Is = Event::SyncStream, .On = &Then, .Queue = First});
  add({.Is = Event::SyncDevice, .On = &Else});
  EXPECT_EQ(doneBefore(Kernel, work(Second)), "yes");
}

TEST_F(HappensBeforeTest, TooManyStreamsLeaveADoubt) {
  MaxStreams = 1;
  EventId Kernel = work(First);
  EXPECT_EQ(doneBefore(Kernel, work(Second)), "size-limit");
}

class SectionTest : public HappensBeforeTest,
                    public testing::WithParamInterface<bool> {};

TEST_P(SectionTest, OrdersStreamsOnlyIfItWaitsBeforeUnlocking) {
  Held Mine{.TakenAt = add({.Is = Event::Lock})};
  EventId Kernel = work(First);
  if (GetParam())
    add({.Is = Event::SyncStream, .Queue = First});
  add({.Is = Event::Unlock, .Pairs = Mine.TakenAt});
  Held Theirs{.TakenAt = add({.Is = Event::Lock, .Thread = 1})};
  EventId Upload = work(Second, 1);
  for (Edges From : {Edges::Possible, Edges::Proved}) {
    EXPECT_TRUE(order(From).concurrent(Kernel, Upload));
    EXPECT_EQ(order(From).orderedBySections(Kernel, Mine, Upload, Theirs),
              GetParam());
  }
}

INSTANTIATE_TEST_SUITE_P(Waits, SectionTest, testing::Bool());

} // namespace
