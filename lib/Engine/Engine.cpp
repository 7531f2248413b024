//===- Engine.cpp - One run of the abstract interpreter -------------------===//

#include "Engine/Engine.h"
#include "Engine/UnseenCaller.h"
#include "Summary/Regions.h"

namespace cudatidy::analysis {

Engine::Engine(const Program &P, const RunConfig &Config, Observer &Watch)
    : M(std::make_unique<Parts>(
          P, Config, Watch,
          [this](const Variable &V, const Value &Address) {
            Code->enter(*V.Owner.Functions[V.Facts.Initialiser], 0, {},
                        {{Address}, {}, nullptr, V.Owner});
          })),
      Code(std::make_unique<Interpreter>(*M)) {
  M->Mem.TracksElements = (P.Effects & ChangesDevice) != 0;
  M->Run.Log.ForLibrary = Config.CallersOwnArguments;
  M->Run.Log.IsTrusting = Config.TrustsUnseenCode;
  M->Run.Log.GuessesParts =
      Config.TrustsUnseenCode && !Config.PresumesResources;
  M->Mem.TracksOwners = Config.PresumesResources;
  M->Run.Log.FromMain = Config.StartsProgram;
  if (Config.GrowsWithCode && !Config.StartsProgram)
    M->Cost.grant(Config.Limits.StepsInterleaved - Config.Limits.Steps);
  if (Config.ChoosesOneDevice)
    M->Devices.CallersNumber = 1;
  if (Config.CommitsToChoices)
    M->Run.Now.On = M->Run.make(Path{.Repeats = true});
}

Engine::~Engine() = default;

void Engine::initialiseEarly(CallList Roots) {
  std::vector<const Variable *> Active = activeGlobals(M->Run.P, Roots);
  for (const Variable *V : Active)
    if (std::optional<Value> Address = M->Statics.declare(*V)) {
      Code->callRoutine(*V->Owner.Functions[V->Facts.Initialiser],
                        {{*Address}, {}, nullptr, V->Owner});
      M->Run.Now.Dead = false;
    }
  M->Exit.mainBegins(!Active.empty() &&
                     &Active.front()->Owner != &Active.back()->Owner);
}

void Engine::finish() {
  M->Turns.run();
  Trace &Log = M->Run.Log;
  Log.Steps = M->Cost.total();
  Log.Obstacles = M->Course.obstacles();
  Doubt Reached = M->Cost.exhaustion();
  // Destructors and unlocks were left out.
  if (M->Cost.isOverdrawn() || M->Cost.mustStop()) {
    for (Visit &V : Log.Visits)
      V.Lost = V.Lost.orElse(Reached);
    Log.Gaps.push_back(
        {{.Under = M->Run.Now.Current}, CallsCuda, Log.Root, Reached});
  }
  // Runs with more in sight have judged the buffers that it makes itself.
  if (M->Run.Config.PresumesResources && !M->Run.Config.CallersOwnArguments)
    llvm::erase_if(Log.Accesses, [&](const Access &A) {
      return !Log.Events[A.Allocation].Assumed;
    });
  // A trace that was cut short may lack the events that make it safe.
  if (M->Cost.mustStop()) {
    Log.Accesses.clear();
    Log.Limits.insert({Log.Root, Limit::Length});
  } else if (Reached && (!M->Run.Config.TracesThreads ||
                         M->Run.Config.CallersOwnArguments ||
                         (Log.Root->Effects & Interleaves) != 0)) {
    Log.Limits.insert({Log.Root, Limit::Budget});
  }
}

const Trace &Engine::run(CallList Roots) {
  const RunConfig &Config = M->Run.Config;
  assert(!M->Run.Log.Root && "an engine serves for one run");
  const Routine &Root = *(M->Run.Log.Root = Roots.front());
  if (Config.StartsProgram
          ? llvm::any_of(Roots,
                         [](const Routine *R) {
                           return (effectsOfCall(*R) & Interleaves) != 0;
                         })
          : Config.TracesThreads &&
                ((Config.CommitsToChoices ? Root.Effects : Root.OwnEffects) &
                 StartsThreads) != 0)
    M->Cost.grant(Config.Limits.StepsInterleaved - Config.Limits.Steps);
  M->Threads.start(
      nullptr,
      Config.StartsProgram ? M->Devices.initial() : M->Devices.callers(), [&] {
        for (const Obstacle &Each : Config.Obstacles)
          if (Each.Premise)
            M->Ranges.adopt(*Each.Premise);
        if (Config.StartsProgram)
          initialiseEarly(Roots);
        UnseenCaller(*M, *Code).callInTurn(Roots);
        if (Config.StartsProgram)
          Code->endProgram(Root.Owner);
      });
  finish();
  return M->Run.Log;
}

void Engine::callOnThreads(const Client &Calls, UnseenCaller &Main) {
  // The callers know which device the set-up has chosen.
  const Context *Under = M->Run.Now.Current;
  for (CallList List : {Calls.First, Calls.Second}) {
    UnseenCaller Own = Calls.Rounds == Client::OnOneObject
                           ? Main.sharing(*List.front())
                           : Main.stranger();
    ThreadId Id = M->Threads.start(
        nullptr, Under, [List, Own]() mutable { Own.callInTurn(List); });
    M->Run.Log.Threads[Id].Entry = List.front();
  }
}

void Engine::callInRounds(const Client &Calls, UnseenCaller &Main) {
  bool OnTwoDevices = Calls.Rounds == Client::OnTwoDevices;
  bool Repeats = OnTwoDevices && Calls.First.size() == 1;
  if (Repeats)
    Main.repeatArguments();
  if (Calls.SetUp.empty())
    M->Run.Now.Current = M->Devices.callers();
  Main.callInTurn(Calls.First);
  if (Calls.Second.empty())
    return;
  // The caller may select any device between its calls.
  M->Run.Now.Current =
      OnTwoDevices ? M->Devices.callersSecond() : M->Devices.callers();
  UnseenCaller Next = Main.stranger();
  (Repeats ? Main : Next).callInTurn(Calls.Second);
}

void Engine::callTwoObjects(const Client &Calls, UnseenCaller &Main) {
  UnseenCaller Other = Main.stranger();
  auto CallBoth = [&](CallList List) {
    for (auto [Owner, Device] : {std::pair(&Main, 1), std::pair(&Other, 0)}) {
      M->Devices.CallersNumber = Device;
      Owner->callInTurn(List);
    }
  };
  if (Calls.Rounds == Client::TwoObjectsInTurn)
    CallBoth(Calls.First);
  else
    for (const Routine *R : Calls.First)
      CallBoth(R);
}

const Trace &Engine::run(const Client &Calls) {
  assert(!M->Run.Log.Root && "an engine serves for one run");
  M->Run.Log.Root = Calls.First.back();
  M->Threads.start(nullptr, M->Devices.callers(), [&] {
    if (Calls.TearDown)
      initialiseEarly(Calls.First);
    UnseenCaller Main(*M, *Code);
    Main.callInTurn(Calls.SetUp);
    if (Calls.Rounds == Client::OnThreads ||
        Calls.Rounds == Client::OnOneObject)
      callOnThreads(Calls, Main);
    else if (Calls.Rounds == Client::InTurn ||
             Calls.Rounds == Client::OnTwoDevices)
      callInRounds(Calls, Main);
    else
      callTwoObjects(Calls, Main);
    M->Threads.join({});
    if (Calls.TearDown) {
      Main.callInTurn(*Calls.TearDown);
      Code->endProgram(M->Run.Log.Root->Owner);
    }
  });
  finish();
  return M->Run.Log;
}

} // namespace cudatidy::analysis
