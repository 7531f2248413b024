//===- MachineCuda.cpp - Copies, allocations, launches and streams --------===//

#include "Analysis/Machine.h"
#include "Analysis/ValueRules.h"

using namespace cudatidy::facts;
using cudatidy::api::Action;
using cudatidy::api::Role;

namespace cudatidy::analysis {
namespace {

constexpr int64_t Word = sizeof(void *);

Extent extentOf(const Value &Start, const Value &Bytes) {
  return {Start.Name, Start.Offset,
          std::max<int64_t>(Bytes.constant().value_or(0), 0)};
}

} // namespace

Value CudaCall::argument(Role R) const {
  std::optional<unsigned> Index = Row ? Row->find(R) : std::nullopt;
  return Index && *Index < Args.size() ? Args[*Index] : Value();
}

llvm::StringRef CudaCall::textOf(size_t Index) const {
  return Index < Text.Arguments.size() ? From.string(Text.Arguments[Index].Text)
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
  const Object *Named = objectOf(Call.argument(Role::Symbol));
  const Variable *Symbol =
      Named && Named->Is == Object::StandIn ? Named->Var : nullptr;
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
  if (ToSymbol && (!Symbol || !Runs))
    assumeEffects(Uploads, Call.At);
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

void Machine::launch(const CudaCall &Call, const Value &Kernel,
                     const Value &Handle, llvm::ArrayRef<KernelArgument> Args) {
  if (Kernel.Is == Value::Choice) {
    for (const Value &One : alternatives(Kernel))
      fork(
          fresh(), [&] { return launch(Call, One, Handle, Args), Value(); },
          [] { return Value(); });
    return;
  }
  const Routine *Code =
      Kernel.Is == Value::Function ? &P.Routines[Kernel.Ref] : nullptr;
  if (!Call.Row || !Call.Row->isDriver())
    bindContext();

  struct Passed {
    Value Pointer;
    size_t Position;
    bool InStruct;
  };
  llvm::SmallVector<Passed> Pointers;
  uint64_t Likeness = Kernel.hash();
  for (auto [Position, Argument] : llvm::enumerate(Args)) {
    Value Address = asPointer(Argument.Address);
    if (Address.Is != Value::Pointer)
      continue;
    if (Address.Name != 0) {
      Value Element = contents(Address.Ref).load(Address, Argument.Size);
      Pointers.push_back({Element, Position, /*InStruct=*/false});
      Likeness = hashOf(Likeness, Element.hash());
      continue;
    }
    Likeness =
        hashOf(Likeness, fingerprint(Address, Value::integer(Argument.Size)));
    contents(Address.Ref)
        .forEachValue(
            Address, Argument.Size,
            [&, Index = Position, Size = Argument.Size](const Value &V) {
              if (V.Is == Value::Pointer || V.Is == Value::Choice)
                Pointers.push_back({V, Index, Size > Word});
            });
  }
  llvm::StringRef Name = Code ? Code->Name : "";
  for (const Passed &Each : Pointers)
    checkKernelArgument(*this, Each.Pointer, Name, Call.At);
  if (How == Values)
    return;
  if (!Code || !Code->Facts.HasDeviceBody || Self->Capturing)
    assumeEffects(Uploads, Call.At);
  if (Self->Capturing)
    return;

  Stream Queue = streamOf(Call, Handle);
  yield();
  EventId Id =
      record({.Is = Event::Work, .At = Call.At, .Queue = Queue, .Name = Name});
  if (Id == 0)
    return;
  for (const Passed &Each : Pointers) {
    Access A{.When = Id,
             .By = Access::Kernel,
             .InStruct = Each.InStruct,
             .Part = extentOf(Each.Pointer, {}),
             .Fingerprint = Likeness};
    if (!Each.InStruct && Code &&
        Each.Position < Code->Facts.ParamAccess.size())
      A.How = Code->Facts.ParamAccess[Each.Position];
    A.Part.Anywhere = (A.How & PlacedByArguments) != 0;
    if (!Each.InStruct && !Call.Row)
      A.Text = Call.textOf(Each.Position);
    touch(Each.Pointer, A);
  }
  if (!Code)
    return;

  // Many uses of one symbol say no more than a few.
  constexpr unsigned MaxUses = 8;
  llvm::SmallDenseMap<std::pair<const Variable *, uint8_t>, unsigned> Seen;
  for (const KernelUse &U : P.symbolsUsedBy(*Code)) {
    ++Steps;
    if (U.Symbol->Facts.Size == Word && U.Use->How == Reads)
      touch(contents(pointerIn(*U.Symbol)).load({}, Word),
            {.When = Id, .By = Access::Kernel, .Text = U.Symbol->Name});
    unsigned Earlier = Seen[{U.Symbol, U.Use->How}]++;
    if (Earlier <= MaxUses)
      Log.Accesses.push_back({.When = Id,
                              .By = Access::Kernel,
                              .How = U.Use->How,
                              .Symbol = U.Symbol,
                              .Instance = Log.Events[Id].Under,
                              .Part = {0, U.Use->Offset, U.Use->Size,
                                       U.Use->Size == 0 || Earlier == MaxUses},
                              .Fingerprint = Likeness,
                              .InKernel = U.Where});
  }
}

void Machine::launchWithArray(const CudaCall &Call) {
  Value Array = asPointer(Call.argument(Role::KernelArgs));
  llvm::SmallVector<KernelArgument> Args;
  if (Array.Is == Value::Pointer && Array.Name == 0)
    contents(Array.Ref).forEachValue(
        Array, ToTheEnd,
        [&](const Value &Address) { Args.push_back({Address, Word}); });
  // The runtime reads each argument from the host's memory.
  for (const KernelArgument &Argument : Args)
    checkHostAccess(*this, Argument.Address, /*Writes=*/false, Call.At);
  launch(Call, Call.argument(Role::Kernel), Call.argument(Role::Stream), Args);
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
    const Object *Named = objectOf(Call.argument(Role::Symbol));
    const Variable *Symbol =
        Named && Named->Is == Object::StandIn ? Named->Var : nullptr;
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
