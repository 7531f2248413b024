//===- CudaState.cpp - What a CUDA call does ------------------------------===//

#include "Engine/CudaState.h"
#include "CudaModel/Traits.h"

using cudatidy::api::Action;
using cudatidy::api::Role;

namespace cudatidy::analysis {

Value CudaState::status() {
  return Run.Config.ExploresErrorPaths ? Run.Values.fresh() : Value::integer(0);
}

Value CudaState::wait(const CudaCall &Call, Event::Kind Kind) {
  if (!api::onlyQueries(*Call.Row)) {
    Queues.enqueue(Call, Kind);
    return status();
  }
  EventId Query =
      Queues.enqueue(Call, Kind, {DoubtKind::UnknownWait, placeOf(Call.At)});
  return Sync.resultOfQuery(Query, status());
}

Value CudaState::call(const CudaCall &Call) {
  assert(Call.Row && "the function is in the API table");
  Watch.onCudaCall({Run.P, Mem, Run.Now.On, Call.At}, Call);
  for (Role Handle : {Role::Stream, Role::Event})
    Sync.actOn(Call.argument(Handle), /*Guards=*/false);
  if (!Call.Row->isDriver())
    Devices.bind();
  switch (Call.Row->Does) {
  case Action::Copy:
  case Action::CopyToSymbol:
  case Action::CopyFromSymbol:
  case Action::Set:
  case Action::BindTexture:
    Device.transfer(Call);
    break;
  case Action::SymbolAddress:
  case Action::SymbolSize:
    Device.describeSymbol(Call);
    break;
  case Action::NameSymbol:
    Mem.clobber(Call.Args.empty() ? Value() : Call.Args[0], Run.Values.fresh());
    break;
  case Action::Allocate:
  case Action::AllocateShared:
    Device.allocate(Call);
    break;
  case Action::Free:
    Device.release(Call);
    break;
  case Action::Launch:
    Kernels.launchWithArray(Call);
    break;
  case Action::LaunchGraph: {
    Doubt Why{DoubtKind::Graph, placeOf(Call.At)};
    Out.visit(Call.At, Why);
    Queues.enqueue(Call, Event::Work);
    Out.gap(Call.At, CallsCuda | NamesSymbol, nullptr, Why);
    break;
  }
  case Action::CreateStream:
    Queues.create(Call);
    break;
  case Action::CreateEvent:
    Mem.store(Call.argument(Role::Out), Word,
              Mem.create({.Is = Object::Handle}));
    break;
  case Action::BeginCapture:
  case Action::EndCapture:
    Queues.setCapturing(Call, Call.Row->Does == Action::BeginCapture);
    break;
  case Action::RecordEvent:
    Queues.enqueue(Call, Event::Record);
    break;
  case Action::WaitEvent:
    Queues.enqueue(Call, Event::StreamWait);
    break;
  case Action::SyncStream:
    return wait(Call, Event::SyncStream);
  case Action::SyncEvent:
    return wait(Call, Event::SyncEvent);
  case Action::SyncDevice:
    return wait(Call, Event::SyncDevice);
  default:
    if (Devices.manage(Call))
      Threads.distributesWork() = true;
  }
  return status();
}

} // namespace cudatidy::analysis
