//===- HostBuffers.cpp - Host memory that queued work needs ---------------===//

#include "Core/HostBuffers.h"

namespace cudatidy::rt {

constexpr size_t MaxLentBuffers = 4096;

void Uploads::add(const OperationRef &Op, uint32_t Flags, Region &R,
                  const Touch &Use, const Clock &Finished) {
  // A change may then be the device's own.
  if (Use.How != Mode::Read) {
    R.DeviceWrites.advance(Op->Work);
    R.ChangesUnseen |= Op->isKernel(); // It may keep the address.
    std::erase_if(Pending, [&](const Upload &One) {
      return R.Begin <= One.Source && One.Source < R.End;
    });
    return;
  }
  if (R.ChangesUnseen || HasGates || Op->Kind != EventKind::Copy ||
      (Flags & (Flag::Blocking | Flag::InGraph)) != 0 ||
      !Finished.covers(R.DeviceWrites))
    return;
  std::erase_if(Pending,
                [&](const Upload &One) { return One.Source == Use.Address; });
  if (Pending.size() == MaxPending)
    Pending.erase(Pending.begin());
  Pending.push_back({Use.Address, Op});
}

bool Uploads::isPending(uint64_t Source, const Clock &Finished) const {
  const auto It = std::ranges::find(Pending, Source, &Upload::Source);
  return It != Pending.end() && !Finished.covers(It->Op->Work);
}

void Uploads::checkChange(const Event &Change, const Clock &Finished,
                          Faults &Out) {
  if (!isPending(Change.Object, Finished))
    return;
  const Operation &Copy =
      *std::ranges::find(Pending, Change.Object, &Upload::Source)->Op;
  if (Copy.time() > Change.Began)
    return;
  Fault *F = Out.add(Rule::AsyncHostBuffer, Copy.Site, Change.Site);
  if (!F)
    return;
  F->Message = "the host changes the page-locked source of this asynchronous "
               "copy before anything has waited for it, so the device may get "
               "either value";
  F->advise("wait for the stream or for an event first, or use another buffer");
  F->Remarks.push_back(
      {UnknownSite, "this is in " + describeSetting(Copy), Copy.ThreadId});
  F->Remarks.push_back(
      {Change.Site, "the memory had changed by this call", Copy.ThreadId});
}

void GraphBuffers::lend(uint64_t Address, SiteId Site) {
  if (Lent.size() >= MaxLentBuffers)
    Lent.clear();
  std::shared_ptr<Buffer> &Known = Lent[Address];
  if (!Known || Known->EndedAt)
    Known = std::make_shared<Buffer>();
  Known->LentAt = Site;
}

void GraphBuffers::end(const Event &E, uint32_t ThreadId) {
  if (const auto It = Lent.find(E.Object);
      It != Lent.end() && !It->second->EndedAt) {
    It->second->EndedAt = E.Site;
    It->second->EndedBy = ThreadId;
  }
}

void GraphBuffers::forgetEnded() {
  std::erase_if(Lent, [](const auto &Entry) {
    return Entry.second->EndedAt.has_value();
  });
}

void GraphBuffers::createGraph(const Event &E) {
  destroyGraph(E.Object);
  for (const Touch &Use : E.Touches) {
    // The node was added by hand, and not captured.
    if (!Lent.contains(Use.Address))
      lend(Use.Address, E.Site);
    OfGraph[E.Object].push_back(Lent[Use.Address]);
  }
}

void GraphBuffers::checkReplay(const Event &Replay, uint32_t ThreadId,
                               Faults &Out) const {
  const auto Graph = OfGraph.find(Replay.Object);
  if (Graph == OfGraph.end())
    return;
  for (const std::shared_ptr<Buffer> &One : Graph->second) {
    Fault *F = One->EndedAt
                   ? Out.add(Rule::AsyncHostBuffer, One->LentAt, Replay.Site)
                   : nullptr;
    if (!F)
      continue;
    const bool IsLocal = One->EndedAt == UnknownSite;
    F->Message = std::string("a graph keeps the address of host memory for a "
                             "copy, and is launched after that memory ") +
                 (IsLocal ? "has gone out of scope" : "was freed");
    F->advise("keep the memory alive as long as the graph");
    F->Remarks.push_back({Replay.Site, "the graph is launched here", ThreadId});
    if (!IsLocal)
      F->Remarks.push_back({*One->EndedAt, "freed here", One->EndedBy});
  }
}

} // namespace cudatidy::rt
