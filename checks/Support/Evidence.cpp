//===- Evidence.cpp - Notes that show what a trace did --------------------===//

#include "Support/Evidence.h"
#include "Trace/Compare.h"

using namespace llvm;

namespace cudatidy::analysis {

std::string agentOf(const Trace &T, const Access &A) {
  StringRef Name = T.of(A).Name;
  if (A.By != Access::Kernel)
    return Name.str();
  return Name.empty() ? "kernel launch" : "kernel " + quoted(Name);
}

std::string nameOf(const HandleUse &Use) {
  constexpr StringRef Kinds[] = {"stream", "event", "graph", "handle"};
  return Use.Text.empty() ? (Twine(Use.Is == HandleUse::Event ? "an " : "a ") +
                             Kinds[Use.Is])
                                .str()
                          : (Kinds[Use.Is] + " " + quoted(Use.Text)).str();
}

std::string describe(const Context &C) {
  if (C.OnOneBranch)
    return describe(*C.OnOneBranch);
  if (C.IsModule)
    return "a module";
  if (C.Created != 0)
    return "a context from cuCtxCreate";
  if (std::optional<int64_t> Ordinal = C.Device.constant();
      Ordinal && !C.IsInput)
    return "device " + std::to_string(*Ordinal);
  return "a device chosen at run time";
}

std::string describeSecond(const Context &First, const Context &Second) {
  if (describe(First) != describe(Second))
    return describe(Second);
  return Second.Created != 0 || Second.IsModule ? "another" : "another device";
}

void Evidence::noteThread(ThreadId Id) {
  const ThreadRecord &Thread = T.Threads[Id];
  if (Thread.Entry)
    note(Thread.Entry->where(),
         "callers may run " + quoted(Thread.Entry->Name) +
             " on several threads",
         Id);
  else
    note(placeOf(T.Events[Thread.StartedBy].At), "the thread starts here", Id);
}

void Evidence::noteEvent(EventId Id, const Twine &What) {
  const Event &E = T.Events[Id];
  noteThread(E.Thread);
  if (!What.str().empty())
    note(placeOf(E.At), What, E.Thread);
  noteCallers(E.At, nullptr, E.Thread);
  note(placeOf(E.ReplayedBy), "its graph is launched here", E.Thread);
}

void Evidence::noteAccess(const Access &A, StringRef Verb, StringRef What) {
  noteEvent(A.When, agentOf(T, A) + " " + Verb + " " + What + " here");
  note(A.InKernel, "the device code " + Verb + " it here", T.of(A).Thread);
}

void Evidence::blame(Place Where, EventId Use, const Twine &Message) {
  Result.CausedBy = {P.locate(Where), Message.str(), Use};
}

bool Evidence::blameThreadWithoutDevice(EventId Id, EventId Use,
                                        StringRef Outcome) {
  const Event &E = T.Events[Id];
  Place Start = placeOf(T.Events[T.Threads[E.Thread].StartedBy].At);
  if (Start == 0 || E.Under->From != Context::Default ||
      Model == ContextModel::PerThread)
    return false;
  blame(
      Start, Use,
      "the thread that starts here is on device 0, whatever its parent chose, "
      "so " +
          Outcome + "; call cudaSetDevice at the start of the thread");
  return true;
}

void Evidence::noteLocks(EventId Id) {
  const Event &E = T.Events[Id];
  for (const Held *Lock = E.Locks; Lock; Lock = Lock->Before) {
    std::string Name = quoted(Lock->Name, "a mutex");
    note(placeOf(T.Events[Lock->TakenAt].At),
         Name + (Lock->Shared ? " is locked here, for sharing"
                              : " is locked here"),
         E.Thread);
  }
}

void Evidence::noteStream(EventId Id) {
  const Event &E = T.Events[Id];
  const Stream &Queue = E.Queue;
  if (Queue.From == Stream::Callers)
    note(placeOf(E.At), "this runs on a stream that each caller chooses",
         E.Thread);
  else if (Queue.is(api::StreamKind::Legacy))
    note(placeOf(E.At), "this runs on the legacy default stream", E.Thread);
  else if (Queue.is(api::StreamKind::PerThread))
    note(placeOf(E.At),
         "this runs on the per-thread default stream, which is a different "
         "stream on each thread",
         E.Thread);
  else if (Queue.is(api::StreamKind::Blocking))
    note(Queue.CreatedAt, "its stream is created here", E.Thread);
  else if (Queue.is(api::StreamKind::NonBlocking))
    note(Queue.CreatedAt, "its non-blocking stream is created here", E.Thread);
}

void Evidence::noteIdleWait(EventId Id, EventId Until) {
  const Context *Own = T.Events[Id].Queue.Under;
  for (EventId Later = Until; Own && Later > Id; --Later)
    if (const Event &Wait = T.Events[Later];
        Wait.Is == Event::SyncDevice && Wait.Thread == T.Events[Until].Thread &&
        isSameContext(*Wait.Under, *Own).isNo())
      return note(placeOf(Wait.At),
                  Wait.Name + " waits only for " + describe(*Wait.Under) +
                      ", and the stream belongs to " +
                      describeSecond(*Wait.Under, *Own),
                  Wait.Thread);
}

void Evidence::noteContext(EventId Id, const Context &C) {
  const Event &E = T.Events[Id];
  const Step *Start = T.Events[T.Threads[E.Thread].StartedBy].At;
  if (Model == ContextModel::PerThread)
    return;
  if (C.OnOneBranch)
    note(placeOf(C.OnOneBranch->ChosenAt),
         describe(C) + " may be made current here", E.Thread);
  else if (C.IsModule)
    note(placeOf(C.ChosenAt), "its module is loaded here", E.Thread);
  else if (C.LeftOver)
    note(placeOf(C.ChosenAt),
         "the last device that this loop selects stays current", E.Thread);
  else if (C.ChosenAt)
    note(placeOf(C.ChosenAt), describe(C) + " is made current here", E.Thread);
  else if (C.isCallersChoice())
    note(T.Root->where(),
         "callers may run " + quoted(T.Root->Name) +
             " on device 0, and then on " + describe(C),
         E.Thread);
  else if (Start)
    note(placeOf(Start),
         "a new thread is on device 0, whatever its parent chose", E.Thread);
  else
    note(placeOf(E.At), "no device has been chosen yet, so this is device 0",
         E.Thread);
}

} // namespace cudatidy::analysis
