//===- MeasureTest.cpp - Measured launches, with no GPU -------------------===//

#include "Measure/Planner.h"
#include "Measure/Streak.h"
#include "Script.h"
#include <functional>

namespace cudatidy::rt {
namespace {

using enum EventKind;
using testing::ElementsAre;
using testing::HasSubstr;
constexpr const char *Observed = "cuda-thread-shared-pointer observed";

Touch measured(uint64_t Address, uint64_t Size, Mode How) {
  return {
      .Address = Address, .Size = Size, .How = How, .From = Basis::Measured};
}

class Measured : public Script {
protected:
  /// A launch whose machine code seems to do Hint.
  void launch(Actor &T, uint64_t Stream, uint64_t Ticket, Touch Hint = {}) {
    T.emit({.Kind = Launch,
            .Object = Ticket,
            .Flags = Flag::Measured,
            .Stream = Stream,
            .Name = "k",
            .Touches = {&Hint, 1}});
  }
  void measure(uint64_t Ticket, const std::vector<Touch> &Touches) {
    Main.emit({.Kind = Measure, .Object = Ticket, .Touches = Touches});
  }
};

TEST_F(Measured, LateResultIsJudgedByTheOrderAtTheLaunch) {
  launch(Main, StreamA, 1);
  Worker.download(Buffer, StreamB).sync(StreamB);
  EXPECT_FALSE(Core.due(/*Force=*/false));
  Main.sync(StreamA);
  EXPECT_EQ(found(), "");
  ASSERT_EQ(Core.due(/*Force=*/false).value().Ticket, 1U);
  measure(1, {measured(Buffer + 8, 4, Mode::Write)});
  EXPECT_EQ(found(), Observed);
  EXPECT_FALSE(Core.awaitsMeasurement());
}

TEST_F(Measured, AnAccessThatDidNotHappenIsNoRace) {
  launch(Main, StreamA, 1, {Symbol, 4, Mode::Write});
  launch(Main, StreamB, 2, {Symbol, 4, Mode::Write});
  measure(2, {});
  measure(1, {});
  EXPECT_EQ(found(), "");
}

TEST_F(Measured, InterleavedElementsRaceOnlyWhereTheyMeet) {
  const auto EverySecond = [](uint64_t First) {
    return std::vector{measured(First, 4, Mode::Write),
                       measured(First + 8, 4, Mode::Write)};
  };
  launch(Main, StreamA, 1);
  launch(Worker, StreamB, 2);
  launch(Worker, StreamB, 3);
  measure(1, EverySecond(Buffer));
  measure(2, EverySecond(Buffer + 4));
  EXPECT_EQ(found(), "");
  measure(3, EverySecond(Buffer + 8));
  EXPECT_EQ(found(), Observed);
}

TEST_F(Measured, OneRangeMayCoverTwoAllocations) {
  Main.allocate(Buffer + 256);
  launch(Main, StreamA, 1);
  Worker.download(Buffer + 256, StreamB);
  measure(1, {measured(Buffer, 512, Mode::Write)});
  EXPECT_EQ(found(), Observed);
}

TEST_F(Measured, MemoryIsAsItWasAtTheLaunch) {
  launch(Main, StreamA, 1);
  Main.sync(StreamA)
      .handTo(Worker)
      .emit({Free, Buffer})
      .in(Gpu1)
      .allocate(Buffer);
  measure(1, {measured(Buffer, 4, Mode::Write)});
  EXPECT_EQ(found(), "");
  launch(Main, StreamA, 2);
  measure(2, {measured(Buffer, 4, Mode::Read)});
  EXPECT_EQ(found(), "cuda-cross-context-pointer");
}

TEST_F(Measured, VolatileAccessesStillMayOverlap) {
  launch(Main, StreamA, 1, {Symbol, 4, Mode::Poll});
  Worker.upload(2, StreamB);
  measure(1, {measured(Symbol, 4, Mode::Read)});
  EXPECT_EQ(found(), "");
}

TEST_F(Measured, ConstantsDoNotWait) {
  Main.declare(0x3000, Flag::Constant);
  launch(Main, StreamA, 1, {0x3000, 4});
  Main.upload(2, StreamB, 0x3000);
  EXPECT_EQ(found(), "cuda-symbol-race observed");
}

TEST_F(Measured, AnInferredAccessIsOnlyPredicted) {
  Main.work(Launch,
            {.Address = Buffer,
             .Size = 4,
             .How = Mode::Write,
             .From = Basis::Inferred},
            StreamA, Flag::Measured);
  Worker.download(Buffer, StreamB);
  EXPECT_EQ(found(), "cuda-thread-shared-pointer predicted");
}

TEST_F(Measured, TheLatestOfRepeatedLaunchesCounts) {
  const Touch Known{.Address = Buffer,
                    .Size = 4,
                    .How = Mode::Update,
                    .From = Basis::Inferred};
  Main.work(Launch, Known, StreamA, Flag::Measured).sync(StreamA);
  Main.handTo(Worker);
  Main.work(Launch, Known, StreamA, Flag::Measured);
  const SiteId Latest = LastSite;
  Worker.download(Buffer, StreamB);
  ASSERT_EQ(Found.size(), 1U);
  EXPECT_EQ(Found[0].OtherSite, Latest);
}

TEST_F(Measured, RepeatsOfARacingLaunchRaceToo) {
  Worker.upload(2, StreamB, Buffer);
  for (int I = 0; I != 2; ++I)
    Main.work(Launch, {.Address = Buffer, .Size = 4, .From = Basis::Inferred},
              StreamA, Flag::Measured);
  EXPECT_EQ(Found.size(), 2U);
}

TEST_F(Measured, ALaunchCannotHaveTouchedMemoryThatCameLater) {
  Main.work(Launch, {Buffer, 4, Mode::Write}, StreamA, Flag::Skipped);
  Worker.allocate(0x3000).upload(2, StreamB, 0x3000);
  EXPECT_FALSE(Core.hasNotes());
}

TEST_F(Measured, AnotherThreadsWorkBesideASkippedLaunchGetsOneNote) {
  Main.work(Launch, {Buffer, 4, Mode::Write}, StreamA, Flag::Skipped)
      .download(Buffer, StreamA);
  EXPECT_FALSE(Core.hasNotes());
  Worker.download(Buffer, StreamB).download(Buffer, StreamB);
  EXPECT_THAT(Core.takeNotes(), ElementsAre(HasSubstr("to save time")));
  EXPECT_FALSE(Core.hasNotes());
  EXPECT_EQ(found(), "");
}

TEST_F(Measured, ASkippedLaunchsRaceOnASymbolIsOnlyPredicted) {
  Main.work(Launch, {Symbol, 4}, StreamA, Flag::Skipped).upload(2, StreamB);
  EXPECT_EQ(found(), "cuda-symbol-race predicted");
}

TEST_F(Measured, ASymbolBeyondATruncatedMeasurementGetsANote) {
  const auto MeasurePart = [&](uint64_t Ticket, uint64_t Address) {
    launch(Main, StreamA, Ticket, {Symbol, 4});
    const Touch Part = measured(Address, 4, Mode::Read);
    Main.emit({.Kind = Measure,
               .Object = Ticket,
               .Flags = Flag::Truncated,
               .Touches = {&Part, 1}});
    return Core.takeNotes();
  };
  EXPECT_THAT(MeasurePart(1, Symbol), ElementsAre());
  EXPECT_THAT(MeasurePart(2, Buffer), ElementsAre(HasSubstr("to a symbol")));
}

TEST_F(Measured, OverlapsThatComeBackAreExpectedForLonger) {
  const auto OperationsAfterAnOverlap = [&] {
    Main.launch(StreamB);
    unsigned Count = 0;
    for (Main.launch(StreamA); Core.isConcurrent(); ++Count)
      Main.launch(StreamA);
    return Count;
  };
  Main.launch(StreamA).sync(StreamA);
  EXPECT_FALSE(Core.isConcurrent());
  for (const unsigned Span : {256U, 1024U, 4096U, 4096U})
    EXPECT_NEAR(OperationsAfterAnOverlap(), Span, 1);
}

log::Record record(uint64_t Address, unsigned Shift, log::Direction Way,
                   uint32_t Elements, uint32_t Ticket, uint32_t Lap = 1) {
  return {Address << 8 | Shift << 2 | Way, Elements, Ticket << 8 | Lap};
}

TEST(Rings, RecordsBecomeExactRanges) {
  std::vector<log::Record> Records(log::RingSize);
  Ring Log(Records.data());
  Log.expect(7);
  Records[0] = record(0x1000, 2, log::Load, ~0U, 7);
  Records[1] = record(0x9000, 2, log::Store, 1, 8);
  Records[2] = record(0x1080, 2, log::Load, 0b11, 7);
  Records[3] = record(0x1080, 0, log::Store, 0xFF0, 7);
  Records[4] = record(0x2000, 3, log::Atomic, 0b101, 7);
  Log.drain();
  EXPECT_THAT(Log.take(7).Touches,
              ElementsAre(measured(0x1000, 0x84, Mode::Read),
                          measured(0x1088, 4, Mode::Write),
                          measured(0x1084, 4, Mode::Update),
                          measured(0x2000, 8, Mode::Atomic),
                          measured(0x2010, 8, Mode::Atomic)));
  EXPECT_FALSE(Log.overran());
}

TEST(Rings, RecordsOfOneStrideFillEachOthersGaps) {
  std::vector<log::Record> Records(log::RingSize);
  Ring Log(Records.data());
  Log.expect(7);
  for (uint32_t I = 0; I != log::Quota; ++I)
    Records[I] = record(0x1000, 2, log::Store, 0x55555555U << I % 2, 7);
  Log.drain();
  const Measurement Result = Log.take(7);
  EXPECT_THAT(Result.Touches, ElementsAre(measured(0x1000, 128, Mode::Write)));
  EXPECT_TRUE(Result.Truncated);
}

TEST(Rings, OldLapsAreNotReadAgainAndLostOnesAreNoticed) {
  std::vector<log::Record> Records(log::RingSize,
                                   record(0x1000, 2, log::Load, 1, 5));
  Ring Log(Records.data());
  Log.drain();
  Log.expect(5);
  Records[0] = record(0x3000, 2, log::Store, 1, 5, /*Lap=*/2);
  Log.drain();
  EXPECT_THAT(Log.take(5).Touches,
              ElementsAre(measured(0x3000, 4, Mode::Write)));
  EXPECT_FALSE(Log.overran());
  Records[1] = record(0x3000, 2, log::Store, 1, 6, /*Lap=*/3);
  Log.drain();
  EXPECT_TRUE(Log.overran());
}

using Plan = Planner::Plan;
constexpr uint64_t Large = 1 << 20;

TEST(Planners, LaunchesThatAgreeAreNotMeasuredAgain) {
  Planner P;
  EXPECT_EQ(P.plan({1, Large}), Plan::Measure);
  EXPECT_EQ(P.plan({1, Large}), Plan::Measure);
  EXPECT_EQ(P.plan({1, Large}), Plan::Follow);
  for (int I = 0; I != 2; ++I) {
    EXPECT_EQ(P.known(1), nullptr);
    P.learn(1, {{measured(Buffer, 4, Mode::Write)}, 1}, /*Whole=*/true);
  }
  EXPECT_EQ(P.plan({1, Large, /*Concurrent=*/true}), Plan::Repeat);
  EXPECT_EQ(P.known(1)->Touches.at(0).From, Basis::Inferred);
  EXPECT_EQ(P.plan({2, Large}), Plan::Measure);
}

TEST(Planners, LaunchesThatDifferedOnceAreNeverTrusted) {
  Planner P;
  for (const uint64_t Slot : {0, 4, 4, 4, 4}) {
    EXPECT_EQ(P.plan({1, Large}), Plan::Measure);
    P.learn(1, {{measured(Buffer + Slot, 4, Mode::Write)}, 1}, /*Whole=*/true);
  }
  EXPECT_EQ(P.known(1), nullptr);
}

TEST(Planners, BeyondTheBudgetOnlyUnorderedLaunchesAreMeasured) {
  Planner P;
  uint64_t Key = 0;
  while (P.plan({++Key, 1}) == Plan::Measure)
    ASSERT_LT(Key, 100'000U);
  EXPECT_GT(Key, 1000U);
  EXPECT_EQ(P.plan({++Key, 1}), Plan::Skip);
  EXPECT_EQ(P.plan({++Key, 1, /*Concurrent=*/true}), Plan::Measure);
}

TEST(Planners, EachStreamHasABudgetForEightHugeLaunches) {
  Planner P;
  uint64_t Key = 0;
  for (const uint64_t Stream : {StreamA, StreamB}) {
    for (int I = 0; I != 8; ++I)
      EXPECT_EQ(P.plan({++Key, Large << 10, false, Stream}), Plan::Measure);
    EXPECT_EQ(P.plan({++Key, 1, false, Stream}), Plan::Skip);
  }
}

TEST(Planners, TruncatedLaunchesAgreeDespiteTheirRaggedEnds) {
  const auto Agree = [](uint64_t Shift) {
    Planner P;
    for (const uint64_t Start : {Buffer, Buffer + Shift}) {
      Measurement Cut{{measured(Start, 4096, Mode::Read)}, log::Quota, true};
      for (uint64_t I = 1; I != 10; ++I)
        Cut.Touches.push_back(measured(Start + 4096 + 16 * I, 4, Mode::Read));
      P.plan({1, Large});
      P.learn(1, Cut, /*Whole=*/true);
    }
    return P.known(1) != nullptr;
  };
  EXPECT_TRUE(Agree(8));
  EXPECT_FALSE(Agree(8192));
}

TEST(Planners, AFootprintThatIsCutSaysSo) {
  Measurement Scattered{.Records = 100};
  for (uint64_t I = 0; I != Scattered.Records; ++I)
    Scattered.Touches.push_back(measured(Buffer + 8 * I, 4, Mode::Write));
  Planner P;
  while (P.plan({1, Large}) == Plan::Measure)
    P.learn(1, Scattered, /*Whole=*/true);
  EXPECT_LT(P.known(1)->Touches.size(), Scattered.Touches.size());
  EXPECT_TRUE(P.known(1)->Truncated);
}

class Streaks : public Script {
protected:
  /// Returns whether the checker got the launch.
  bool launch(uint64_t Key, uint64_t Stream = StreamA) {
    if (InARow.absorbs(Key, Stream, Main.progress()))
      return false;
    Touch Known = measured(Buffer, 4, Mode::Write);
    Known.From = Basis::Inferred;
    Main.work(Launch, Known, Stream, Flag::Measured);
    return true;
  }

  Streak InARow;
};

TEST_F(Streaks, ALoopGivesEachOfItsLaunchesOnce) {
  std::vector<bool> Given;
  for (const uint64_t Key : {1, 2, 1, 2, 3, 1})
    Given.push_back(launch(Key));
  EXPECT_THAT(Given, ElementsAre(true, true, false, false, true, false));
}

TEST_F(Streaks, AnyOtherEventEndsOne) {
  const std::function<void()> Interruptions[] = {
      [&] { Main.sync(StreamA); },     [&] { Worker.sync(StreamA); },
      [&] { Worker.launch(StreamB); }, [&] { Main.lock(); },
      [&] { Main.unlock(); },          [&] { Main.emit({Release, 7}); },
      [&] { launch(2, StreamB); },     [&] { Core.allowRepeats(); }};
  launch(1);
  for (const auto &Interrupt : Interruptions) {
    EXPECT_FALSE(launch(1));
    Interrupt();
    EXPECT_TRUE(launch(1));
  }
}

TEST_F(Streaks, TheLaunchAfterAWaitStillRaces) {
  launch(1);
  Main.sync(StreamA);
  launch(1);
  launch(1);
  Main.download(Buffer, StreamB);
  EXPECT_THAT(found(), HasSubstr("cuda-stream-race"));
}

} // namespace
} // namespace cudatidy::rt
