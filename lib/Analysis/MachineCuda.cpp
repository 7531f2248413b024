//===- MachineCuda.cpp - Copies, allocations and streams ------------------===//

#include "Analysis/Machine.h"
#include "Analysis/ValueRules.h"

using namespace cudatidy::facts;
using cudatidy::api::Action;
using cudatidy::api::Role;

namespace cudatidy::analysis {

Value CudaCall::argument(Role R) const {
  std::optional<unsigned> Index = Row ? Row->find(R) : std::nullopt;
  return Index && *Index < Args.size() ? Args[*Index] : Value();
}

llvm::StringRef CudaCall::textOf(size_t Index) const {
  return Index < Text.Arguments.size() ? From.string(Text.Arguments[Index])
                                       : "";
}

llvm::StringRef CudaCall::textOf(Role R) const {
  return textOf(Row->find(R).value_or(UINT_MAX));
}

Value CudaCall::bytes() const {
  for (auto [Unit, Size] :
       {std::pair(Role::Shorts, 2), std::pair(Role::Words, 4)})
    if (Value Count = argument(Unit); Count.Is != Value::Undefined)
      return compute(BinaryOp::Mul, Count, Value::integer(Size));
  return argument(Role::Bytes);
}

api::Direction CudaCall::direction() const {
  Value Kind = argument(Role::Kind);
  if (Kind.Is == Value::Undefined)
    return Row->Way;
  return Kind.Is == Value::Integer && Kind.Offset >= 0 &&
                 Kind.Offset <= static_cast<int64_t>(api::Direction::Default)
             ? static_cast<api::Direction>(Kind.Offset)
             : api::Direction::Unstated;
}

Stream Machine::streamOf(const CudaCall &Call, const Value &Handle) {
  if (Handle.Is == Value::Undefined && Call.Row && Call.Row->find(Role::Stream))
    return {};
  if (Handle.Is == Value::Undefined || decide(Now.On, Handle) == false)
    return Call.PerThreadStream ? Stream{Stream::PerThread, Self->Id}
                                : Stream{Stream::Legacy};
  if (Handle.isInteger(api::LegacyStream))
    return {Stream::Legacy};
  if (Handle.isInteger(api::PerThreadStream))
    return {Stream::PerThread, Self->Id};
  if (Handle.Is == Value::Unknown &&
      Handle.has(Value::FromCaller | Value::FromCallersObject))
    return {Stream::Callers, Self->Id};
  const Object *Made = objectOf(Handle);
  if (!Made || (Made->Is != Object::BlockingStream &&
                Made->Is != Object::NonBlockingStream))
    return {};
  return {Made->Is == Object::BlockingStream ? Stream::Blocking
                                             : Stream::NonBlocking,
          Handle.Ref, make(Step{Made->MadeAt})};
}

EventId Machine::enqueue(const CudaCall &Call, Event::Kind Kind) {
  return record({.Is = Kind,
                 .At = Call.At,
                 .Queue = streamOf(Call, Call.argument(Role::Stream)),
                 .Handle = Call.argument(Role::Event),
                 .Name = Call.Name});
}

void Machine::touch(const Value &Pointer, Access A) {
  const Object *Target = objectOf(Pointer);
  if (!Target || A.When == 0)
    return;
  if (Target->Is == Object::SymbolOnDevice) {
    A.Symbol = Target->Var;
    A.Instance = Target->Under;
  } else if (Target->Is == Object::DeviceMemory ||
             Target->Is == Object::SharedMemory) {
    A.Allocation = Target->Number;
    if (A.Text.empty())
      A.Text = Target->Name;
  }
  if (A.Symbol || A.Allocation != 0)
    Log.Accesses.push_back(A);
}

void Machine::output(const CudaCall &Call, const Value &V, int64_t Size) {
  store(Call.argument(Role::Out), Size, V);
}

ObjectId Machine::pointerIn(const Variable &Symbol) {
  return namedObject(
             hashOf(&Symbol, Now.Current->Device.hash(), Now.Current->Created))
      .Ref;
}

void Machine::transfer(const CudaCall &Call) {
  const api::Function &Row = *Call.Row;
  Value Dst = Call.argument(Role::Dst);
  Value Src = Call.argument(Role::Src);
  Value Bytes = Call.bytes();
  bool Binds = Row.Does == Action::BindTexture;
  bool ToSymbol = Row.Does == Action::CopyToSymbol || Binds;
  const Variable *Symbol = symbolOf(Call);
  if (Symbol && ToSymbol)
    Out.Uploads.try_emplace(Symbol, placeOf(Call.At));

  uint64_t Content = fingerprint(Src, Bytes);
  if (Binds || Row.Does == Action::Set)
    Content = defined(Call.argument(Binds ? Role::Pointer : Role::Fill)).hash();
  // A memset to zero writes what an upload of zeroes does.
  if (Call.argument(Role::Fill).isInteger(0))
    Content = hashOf(Contents().fingerprint({}, 1), uint64_t(0));
  api::Direction Way = Call.direction();
  if (Way == api::Direction::HostToHost)
    copy(Dst, Src, Bytes);
  else
    fill(Dst, Row.Name.find("2D") == std::string_view::npos ? Bytes : Value(),
         fresh());

  bool Runs = Row.When != api::Timing::Deferred && !Self->Capturing;
  // What is certainly no symbol is not written. A global may be one that a host
  // compiler takes for an ordinary variable.
  bool Fails = !Binds && hasHostObjectAsSymbol(*this, Call) &&
               objectOf(Call.argument(Role::Symbol))->Is != Object::Global;
  if (ToSymbol && (Symbol ? !Runs : !Fails))
    assumeEffects(Symbol || Binds || hasHostObjectAsSymbol(*this, Call)
                      ? Uploads
                      : WritesByAddress,
                  Call.At);
  if (!Runs || Bytes.isInteger(0))
    return;

  yield();
  // Binding takes effect for later launches, whatever their stream.
  EventId Id = Binds ? record({.At = Call.At, .Name = Call.Name})
                     : enqueue(Call, Event::Work);
  if (Id == 0)
    return;
  auto IsOnDevice = [&](const Value &Pointer) {
    const Object *Target = objectOf(Pointer);
    return Target && (Target->Is == Object::DeviceMemory ||
                      Target->Is == Object::SymbolOnDevice);
  };
  bool StaysOnDevice = Way == api::Direction::DeviceToDevice ||
                       ((Symbol || IsOnDevice(Dst)) && IsOnDevice(Src)) ||
                       (Symbol && IsOnDevice(Dst));
  // A copy to pageable memory is over on return, even an asynchronous one.
  const Object *Target = objectOf(Dst);
  bool ToPageable = Target && Target->Is <= Object::Global;
  Log.Events[Id].HostWaits =
      ToPageable || (Row.When == api::Timing::Blocking && !StaysOnDevice);

  Access A{.When = Id, .Driver = Row.isDriver(), .Fingerprint = Content};
  if (Symbol) {
    Value Offset = Call.argument(Role::Offset);
    Access OfSymbol = A;
    OfSymbol.By = Binds ? Access::Host : Access::Copy;
    OfSymbol.How = ToSymbol ? Overwrites : Reads;
    OfSymbol.Symbol = Symbol;
    OfSymbol.NamedBy =
        stepThatWrote(P, Call.argument(Role::Symbol).Origin, Call.At);
    OfSymbol.Instance = Log.Events[Id].Under;
    OfSymbol.Part = extentOf(Offset, Bytes);
    Log.Accesses.push_back(OfSymbol);
    if (ToSymbol && Symbol->Facts.Size == Word)
      writable(pointerIn(*Symbol))
          .store({}, Word, Bytes.isInteger(Word) ? load(Src, Word) : fresh());
  }
  for (Role End : {Role::Dst, Role::Src}) {
    A.How = End == Role::Dst ? Overwrites : Reads;
    A.Part = extentOf(Call.argument(End), Bytes);
    A.Text = Call.textOf(End);
    touch(Call.argument(End), A);
  }
}

void Machine::allocate(const CudaCall &Call) {
  bool Shared = Call.Row->Does == Action::AllocateShared;
  EventId Id =
      record({.Is = Event::Allocate, .At = Call.At, .Name = Call.Name});
  // Who may touch shared or pooled memory is not up to the current context.
  if (Id != 0 && (Shared || Call.Row->When == api::Timing::Queued))
    Log.Events[Id].Other = lostContext(fresh().Name);
  llvm::StringRef Name = Call.textOf(Role::Out);
  Name = Name.contains('&') ? Name.rsplit('&').second : "";
  for (const Value &Argument : Call.Args.drop_front())
    if (Call.Name.ends_with("Pitch") && Argument.Is == Value::Pointer)
      store(Argument, Word, fresh());
  if (Call.Name.ends_with("3D"))
    clobber(Call.argument(Role::Out), fresh().Name, 1);
  output(Call,
         create({.Is = Shared ? Object::SharedMemory : Object::DeviceMemory,
                 .Number = Id,
                 .MadeAt = placeOf(Call.At),
                 .Name = Name.count('(') == Name.count(')') ? Name : ""}),
         Word);
}

void Machine::release(const CudaCall &Call) {
  Value Pointer = Call.argument(Role::Pointer);
  if (Pointer.isInteger(0))
    return;
  yield();
  EventId Id = enqueue(Call, Event::Free);
  if (Id == 0)
    return;
  Log.Events[Id].HostWaits = Call.Row->When != api::Timing::Queued;
  touch(Pointer, {.When = Id,
                  .By = Access::Host,
                  .Driver = Call.Row->isDriver(),
                  .Text = Call.textOf(Role::Pointer)});
}

void Machine::callLibrary(const CudaCall &Call) {
  bindContext();
  EventId Id = 0;
  for (const Value &Argument : Call.Args) {
    // Thrust takes many of its pointers by reference.
    const Object *Target = objectOf(Argument);
    Value Pointer = Target && Target->Is == Object::Local &&
                            !api::isLibraryFunction(Call.Name)
                        ? contents(Argument.Ref).load(Argument, Word)
                        : Argument;
    checkLibraryArgument(*this, Pointer, Call.Name, Call.At);
    Target = objectOf(Pointer);
    if (!Target || (Target->Is != Object::DeviceMemory &&
                    Target->Is != Object::SymbolOnDevice))
      continue;
    if (Id == 0)
      Id = record({.Is = Event::Work, .At = Call.At, .Name = Call.Name});
    touch(Pointer, {.When = Id, .By = Access::Library});
  }
}

Value Machine::callCuda(const CudaCall &Call) {
  checkCudaCall(*this, Call);
  if (!Call.Row->isDriver())
    bindContext();
  switch (Call.Row->Does) {
  case Action::Copy:
  case Action::CopyToSymbol:
  case Action::CopyFromSymbol:
  case Action::Set:
  case Action::BindTexture:
    transfer(Call);
    break;
  case Action::SymbolAddress:
  case Action::SymbolSize: {
    const Variable *Symbol = symbolOf(Call);
    if (!Symbol) {
      output(Call, fresh(Value::NonZero), Word);
      assumeEffects(Uploads, Call.At);
    } else if (Call.Row->Does == Action::SymbolSize) {
      output(Call,
             Symbol->Facts.Size == 0 ? fresh()
                                     : Value::integer(Symbol->Facts.Size),
             Word);
    } else {
      Value Address = create({.Is = Object::SymbolOnDevice,
                              .MadeAt = placeOf(Call.At),
                              .Name = Symbol->Name,
                              .Var = Symbol,
                              .Under = Now.Current});
      output(Call, Address, Word);
      touch(Address, {.When = record({.At = Call.At}), .By = Access::Host});
    }
    break;
  }
  case Action::NameSymbol:
    clobber(Call.Args.empty() ? Value() : Call.Args[0], fresh().Name, 1);
    break;
  case Action::Allocate:
  case Action::AllocateShared:
    allocate(Call);
    break;
  case Action::Free:
    release(Call);
    break;
  case Action::Launch:
    launchWithArray(Call);
    break;
  case Action::LaunchGraph:
    enqueue(Call, Event::Work);
    break;
  case Action::CreateStream: {
    Value Flags = Call.argument(Role::Flags);
    bool NonBlocking = (Flags.Offset & api::NonBlockingFlag) != 0;
    output(Call,
           Flags.Is > Value::Integer
               ? fresh(Value::NonZero)
               : create({.Is = NonBlocking ? Object::NonBlockingStream
                                           : Object::BlockingStream,
                         .MadeAt = placeOf(Call.At)}),
           Word);
    break;
  }
  case Action::CreateEvent:
    output(Call, create({.Is = Object::CudaEvent}), Word);
    break;
  case Action::BeginCapture:
  case Action::EndCapture:
    Self->Capturing = Call.Row->Does == Action::BeginCapture;
    output(Call, fresh(Value::NonZero), Word);
    break;
  case Action::SyncStream:
    enqueue(Call, Event::SyncStream);
    break;
  case Action::RecordEvent:
    enqueue(Call, Event::Record);
    break;
  case Action::SyncEvent:
    enqueue(Call, Event::SyncEvent);
    break;
  case Action::WaitEvent:
    enqueue(Call, Event::StreamWait);
    break;
  case Action::SyncDevice:
    enqueue(Call, Event::SyncDevice);
    break;
  default:
    manageContext(Call);
  }
  // The thread rules are about runs in which every call succeeds.
  return How == Values ? fresh() : Value::integer(0);
}

} // namespace cudatidy::analysis
