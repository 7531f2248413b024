//===- DeviceMemory.cpp - Allocations, symbols and copies -----------------===//

#include "Engine/DeviceMemory.h"
#include "CudaModel/Traits.h"
#include "Trace/Compare.h"

using namespace cudatidy::facts;
using cudatidy::api::Action;
using cudatidy::api::Direction;
using cudatidy::api::Residence;
using cudatidy::api::Role;

namespace cudatidy::analysis {
namespace {

bool binds(const CudaCall &Call) {
  return Call.Row->Does == Action::BindTexture;
}

bool writesSymbol(const CudaCall &Call) {
  return Call.Row->Does == Action::CopyToSymbol || binds(Call);
}

} // namespace

void DeviceMemory::touch(const Value &Pointer, Access A) {
  const Object *Target = Mem.objectOf(Pointer);
  if (!Target || A.When == 0)
    return;
  if (Target->Is == Object::SymbolOnDevice) {
    A.Symbol = Target->Var;
    A.Instance = Instances.lookup(Pointer.Ref);
  } else {
    A.Allocation = Allocations.lookup(Pointer.Ref);
    if (A.Text.empty())
      A.Text = Target->Name;
  }
  assert((Run.Log.Accesses.empty() || Run.Log.Accesses.back().When <= A.When) &&
         "accesses are in the order of their events");
  if (A.Symbol || A.Allocation != 0)
    Run.Log.Accesses.push_back(A);
}

void DeviceMemory::noteUnresolved(const Doubt &Why, Access::Agent By,
                                  const Step *At, bool FromCaller) {
  if (Run.isTraced())
    Run.Log.Unresolved.push_back({Out.moment(At), By, FromCaller, Why});
}

void DeviceMemory::noteIfUnresolved(const Value &Pointer, Access::Agent By,
                                    const Step *At) {
  if (Pointer.Is == Value::Choice)
    noteUnresolved(Run.Values.here(DoubtKind::ValueAtBranch), By, At);
  else if ((Pointer.Is == Value::Unknown || Pointer.has(Value::Assumed)) &&
           decide(Run.Now.On, Pointer) != false)
    noteUnresolved(Run.Values.reasonFor(Pointer, DoubtKind::UnknownPointer), By,
                   At,
                   Pointer.has(Value::FromCaller | Value::FromCallersObject));
}

void DeviceMemory::noteUnseenWrite(Effect Effects, const Step *At,
                                   const Doubt &Why) {
  Out.record(
      {.Is = Event::Unseen, .Effects = Effects, .At = At, .Assumed = Why});
}

Value DeviceMemory::shadowOf(const Variable &Symbol) {
  const Context &Current = *Run.Now.Current;
  return Mem.namedObject(
      hashOf(&Symbol, Current.Device.hash(), Current.Created));
}

void DeviceMemory::allocate(const CudaCall &Call) {
  bool Shared = Call.Row->Does == Action::AllocateShared;
  // Who may touch shared or pooled memory is not up to the current context.
  const Context *Owner =
      Shared || Call.Row->When == api::Timing::Queued
          ? Devices.lost(Run.Values.here(DoubtKind::PeerAccess))
          : nullptr;
  EventId Id = Out.record({.Is = Event::Allocate,
                           .Shared = Shared,
                           .At = Call.At,
                           .Other = Owner,
                           .Name = Call.Name});
  llvm::StringRef Name = Call.textOf(Role::Out);
  Name = Name.contains('&') ? Name.rsplit('&').second : "";
  for (const Value &Argument : Call.Args.drop_front(!Call.Args.empty()))
    if (api::storesPitch(*Call.Row) && Argument.Is == Value::Pointer)
      Mem.store(Argument, Word, Run.Values.fresh());
  if (api::storesPitchedPointer(*Call.Row))
    Mem.clobber(Call.argument(Role::Out), Run.Values.fresh());
  Value Pointer =
      Mem.create({.Is = Shared ? Object::SharedMemory : Object::DeviceMemory,
                  .MadeAt = placeOf(Call.At),
                  .Name = Name.count('(') == Name.count(')') ? Name : ""});
  if (Pointer.Is == Value::Pointer)
    Allocations[Pointer.Ref] = Id;
  Mem.store(Call.argument(Role::Out), Word, Pointer);
}

void DeviceMemory::release(const CudaCall &Call) {
  Value Pointer = Call.argument(Role::Pointer);
  Out.visit(Call.At);
  if (Pointer.isInteger(0))
    return;
  Sync.actOn(Pointer);
  Sync.yield();
  EventId Id = Queues.enqueue(Call, Event::Free);
  if (Id == 0)
    return;
  Run.Log.Events[Id].HostWaits = Call.Row->When != api::Timing::Queued;
  touch(Pointer, {.When = Id,
                  .By = Access::Host,
                  .Driver = Call.Row->isDriver(),
                  .Text = Call.textOf(Role::Pointer)});
  noteIfUnresolved(Pointer, Access::Host, Call.At);
}

void DeviceMemory::describeSymbol(const CudaCall &Call) {
  const Variable *Symbol = Call.symbol(Mem);
  Value Result = Call.argument(Role::Out);
  if (!Symbol) {
    Doubt Why{DoubtKind::UnknownSymbol, placeOf(Call.At)};
    Mem.store(Result, Word, Run.Values.fresh(Why, Value::NonZero));
    noteUnseenWrite(Uploads, Call.At, Why);
  } else if (Call.Row->Does == Action::SymbolSize) {
    Mem.store(Result, Word,
              Symbol->Facts.Size == 0 ? Run.Values.fresh()
                                      : Value::integer(Symbol->Facts.Size));
  } else {
    Value Address = Mem.create({.Is = Object::SymbolOnDevice,
                                .MadeAt = placeOf(Call.At),
                                .Name = Symbol->Name,
                                .Var = Symbol});
    Instances[Address.Ref] = Run.Now.Current;
    Mem.store(Result, Word, Address);
    touch(Address, {.When = Out.record({.At = Call.At}), .By = Access::Host});
  }
}

Residence DeviceMemory::residenceOf(const CudaCall &Call, Role End) const {
  const Object *Target = Mem.objectOf(Call.argument(End));
  if (Target && Target->isPageable())
    return Residence::Pageable;
  if (Call.direction() == Direction::DeviceToDevice ||
      (Target && Target->isOnDevice()) ||
      (Call.symbol(Mem) && !Call.Row->find(End)))
    return Residence::Device;
  return Target && Target->Is == Object::SharedMemory ? Residence::Pinned
                                                      : Residence::Unknown;
}

uint64_t DeviceMemory::contentOf(const CudaCall &Call) {
  // A memset to zero writes what an upload of zeroes does.
  if (Call.argument(Role::Fill).isInteger(0))
    return hashOf(Contents().fingerprint({}, 1), uint64_t(0));
  if (binds(Call) || Call.Row->Does == Action::Set)
    return Run.Values
        .defined(Call.argument(binds(Call) ? Role::Pointer : Role::Fill))
        .hash();
  return Mem.fingerprint(Call.argument(Role::Src), Call.bytes());
}

void DeviceMemory::changeHostMemory(const CudaCall &Call) {
  Value Dst = Call.argument(Role::Dst);
  if (Call.direction() == Direction::HostToHost)
    Mem.copy(Dst, Call.argument(Role::Src), Call.bytes());
  else
    Mem.fill(Dst, api::countsOneRow(*Call.Row) ? Value() : Call.bytes(),
             Run.Values.fresh(Run.Values.here(DoubtKind::DeviceTable)));
}

EventId DeviceMemory::enqueueTransfer(const CudaCall &Call) {
  // Binding takes effect for later launches, whatever their stream.
  EventId Id = binds(Call) ? Out.record({.At = Call.At, .Name = Call.Name})
                           : Queues.enqueue(Call, Event::Work);
  api::Completion OnReturn =
      api::completionOfCopy(Call.Row->When, residenceOf(Call, Role::Src),
                            residenceOf(Call, Role::Dst));
  if (Id != 0) {
    Event &E = Run.Log.Events[Id];
    E.HostWaits = OnReturn != api::Completion::Queued;
    if (OnReturn == api::Completion::Staged)
      E.Assumed = {DoubtKind::StagedUpload, placeOf(Call.At)};
  }
  return Id;
}

void DeviceMemory::touchSymbol(const CudaCall &Call, const Variable &Symbol,
                               Access A) {
  Value Bytes = Call.bytes();
  A.By = binds(Call) ? Access::Host : Access::Copy;
  A.How = writesSymbol(Call) ? Overwrites : Reads;
  A.Symbol = &Symbol;
  A.NamedBy = stepThatWrote(Run.P, Call.argument(Role::Symbol).Origin, Call.At);
  A.Instance = Run.Log.of(A).Under;
  if (const Object *From = Mem.objectOf(Call.argument(Role::Src));
      From && (From->Is == Object::Global || From->Is == Object::Heap))
    A.Source = Call.argument(Role::Src).Ref;
  A.Part = extentOf(Call.argument(Role::Offset), Bytes);
  Run.Log.Accesses.push_back(A);
  if (writesSymbol(Call) && Symbol.Facts.Size == Word) {
    Value Pointer = Bytes.isInteger(Word)
                        ? Mem.load(Call.argument(Role::Src), Word)
                        : Run.Values.fresh();
    Mem.poke(shadowOf(Symbol), Word, Pointer);
  }
}

Value DeviceMemory::tableIn(const Value &Pointer) {
  return Mem.namedObject(hashOf(Object::DeviceMemory, Pointer.Ref));
}

void DeviceMemory::rememberTable(const CudaCall &Call) {
  Value Dst = Call.argument(Role::Dst);
  Value Src = Call.argument(Role::Src);
  if (Dst.Is != Value::Pointer || !Allocations.contains(Dst.Ref) ||
      Dst.Name != 0)
    return;
  llvm::SmallVector<Value> Pointers;
  if (Src.Is == Value::Pointer && Mem.objectOf(Src)->isHostMemory())
    Mem.contents(Src.Ref).forEachValue(
        Src, Call.bytes().constant().value_or(ToTheEnd), [&](const Value &V) {
          if (V.Is == Value::Pointer && Allocations.contains(V.Ref))
            Pointers.push_back(V);
        });
  if (Pointers.empty() && !Tables.contains(Dst.Ref))
    return;
  Tables.insert(Dst.Ref);
  // The table holds what the latest upload put there.
  Pointers.emplace_back();
  for (auto [Index, Pointer] : llvm::enumerate(Pointers))
    Mem.poke(Mem.offset(tableIn(Dst), Value::integer(Index * Word)), Word,
             Pointer);
}

llvm::SmallVector<Value> DeviceMemory::pointersBehind(const Value &Table) {
  llvm::SmallVector<Value> Found;
  if (Table.Is != Value::Pointer || !Tables.contains(Table.Ref))
    return Found;
  for (Value Next = tableIn(Table); Mem.peek(Next, Word).Is == Value::Pointer;
       Next.Offset += Word)
    Found.push_back(Mem.peek(Next, Word));
  return Found;
}

void DeviceMemory::transfer(const CudaCall &Call) {
  const Variable *Symbol = Call.symbol(Mem);
  if (Symbol && writesSymbol(Call))
    Run.Log.Uploads.try_emplace(Symbol, placeOf(Call.At));
  uint64_t Content = contentOf(Call);
  changeHostMemory(Call);

  Doubt InGraph = Call.Row->When == api::Timing::Deferred
                      ? Doubt{DoubtKind::Graph, placeOf(Call.At)}
                      : Queues.capture();
  // What is certainly no symbol is not written. A global may be one that a host
  // compiler takes for an ordinary variable.
  bool IsHostObject = Call.hasHostObjectAsSymbol(Mem);
  bool Fails = !binds(Call) && IsHostObject &&
               Mem.objectOf(Call.argument(Role::Symbol))->Is != Object::Global;
  Doubt Lost = InGraph;
  if (!Lost && !Symbol && !Fails && Call.Row->find(Role::Symbol))
    Lost = {DoubtKind::UnknownSymbol, placeOf(Call.At)};
  Out.visit(Call.At, Lost);
  if (writesSymbol(Call) && (Symbol ? static_cast<bool>(InGraph) : !Fails))
    noteUnseenWrite(Symbol || binds(Call) || IsHostObject ? Uploads
                                                          : WritesByAddress,
                    Call.At, Lost);
  if (InGraph || Call.bytes().isInteger(0))
    return;

  for (Role End : {Role::Dst, Role::Src})
    Sync.actOn(Call.argument(End));
  Sync.yield();
  EventId Id = enqueueTransfer(Call);
  if (Id == 0)
    return;
  Access A{.When = Id, .Driver = Call.Row->isDriver(), .Fingerprint = Content};
  if (Symbol)
    touchSymbol(Call, *Symbol, A);
  for (Role End : {Role::Dst, Role::Src}) {
    A.How = End == Role::Dst ? Overwrites : Reads;
    A.Part = extentOf(Call.argument(End), Call.bytes());
    A.Text = Call.textOf(End);
    touch(Call.argument(End), A);
    if (!Call.isHostEnd(End))
      noteIfUnresolved(Call.argument(End), Access::Copy, Call.At);
  }
  rememberTable(Call);
  // The ends of a 3D copy are in a struct.
  if (Call.Row->Does == Action::Copy && !Call.Row->find(Role::Dst) &&
      !Call.Row->find(Role::Src))
    noteUnresolved(Run.Values.here(DoubtKind::UnknownPointer), Access::Copy,
                   Call.At);
}

} // namespace cudatidy::analysis
