//===- Story.cpp - The notes that show a finding's evidence ---------------===//

#include "Analysis/TraceRules.h"

using namespace llvm;

namespace cudatidy::analysis {

std::string agentOf(const Trace &T, const Access &A) {
  StringRef Name = T.of(A).Name;
  if (A.By != Access::Kernel)
    return Name.str();
  return Name.empty() ? "kernel launch" : "kernel " + quoted(Name);
}

std::string describe(const Context &C) {
  if (C.Perhaps)
    return describe(*C.Perhaps);
  if (C.Created != 0)
    return "a context from cuCtxCreate";
  if (std::optional<int64_t> Ordinal = C.Device.constant())
    return "device " + std::to_string(*Ordinal);
  return "a device chosen at run time";
}

void Run::tell(Draft &D, EventId Id, const Twine &What) const {
  const Event &E = T.Events[Id];
  const ThreadRecord &Thread = T.Threads[E.Thread];
  if (Thread.Entry)
    D.note(Thread.Entry->where(),
           "callers may run " + quoted(Thread.Entry->Name) +
               " on several threads",
           E.Thread);
  else
    D.note(placeOf(T.Events[Thread.StartedBy].At), "the thread starts here",
           E.Thread);
  if (!What.str().empty())
    D.note(placeOf(E.At), What, E.Thread);
  D.noteCallers(E.At, nullptr, E.Thread);
}

void Run::tellAccess(Draft &D, const Access &A, StringRef Verb,
                     StringRef What) const {
  tell(D, A.When, agentOf(T, A) + " " + Verb + " " + What + " here");
  D.note(A.InKernel, "the device code " + Verb + " it here", T.of(A).Thread);
}

void Run::tellLocks(Draft &D, EventId Id) const {
  const Event &E = T.Events[Id];
  for (const Held *Lock = E.Locks; Lock; Lock = Lock->Before) {
    std::string Name = quoted(Lock->Name, "a mutex");
    D.note(placeOf(T.Events[Lock->TakenAt].At),
           Name + (Lock->Shared ? " is locked here, for sharing"
                                : " is locked here"),
           E.Thread);
  }
}

void Run::tellStream(Draft &D, EventId Id) const {
  const Event &E = T.Events[Id];
  switch (E.Queue.Is) {
  case Stream::Legacy:
    D.note(placeOf(E.At), "this runs on the legacy default stream", E.Thread);
    break;
  case Stream::PerThread:
    D.note(placeOf(E.At),
           "this runs on the per-thread default stream, which is a different "
           "stream on each thread",
           E.Thread);
    break;
  case Stream::Blocking:
    D.note(placeOf(E.Queue.CreatedAt), "its stream is created here", E.Thread);
    break;
  case Stream::NonBlocking:
    D.note(placeOf(E.Queue.CreatedAt),
           "its non-blocking stream is created here", E.Thread);
    break;
  case Stream::Callers:
    D.note(placeOf(E.At), "this runs on a stream that each caller chooses",
           E.Thread);
    break;
  case Stream::Unknown:
    break;
  }
}

void Run::tellContext(Draft &D, EventId Id, const Context &C) const {
  const Event &E = T.Events[Id];
  const Step *Start = T.Events[T.Threads[E.Thread].StartedBy].At;
  if (Model == ContextModel::PerThread)
    return;
  if (C.Perhaps)
    D.note(placeOf(C.Perhaps->ChosenAt),
           describe(C) + " may be made current here", E.Thread);
  else if (C.ChosenAt)
    D.note(placeOf(C.ChosenAt), describe(C) + " is made current here",
           E.Thread);
  else if (Start)
    D.note(placeOf(Start),
           "a new thread is on device 0, whatever its parent chose", E.Thread);
  else
    D.note(placeOf(E.At), "no device has been chosen yet, so this is device 0",
           E.Thread);
}

} // namespace cudatidy::analysis
