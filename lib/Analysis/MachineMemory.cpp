//===- MachineMemory.cpp - Objects, loads and stores ----------------------===//

#include "Analysis/Limits.h"
#include "Analysis/Machine.h"
#include "Analysis/ValueRules.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace cudatidy::facts;

namespace cudatidy::analysis {
namespace {

int64_t sizeOrAll(const Value &Bytes) {
  return Bytes.Is == Value::Integer && Bytes.Offset >= 0
             ? std::min(Bytes.Offset, ToTheEnd)
             : ToTheEnd;
}

bool isHostMemory(const Object &O) {
  return O.Is <= Object::Assumed || O.Is == Object::SharedMemory;
}

} // namespace

const Object *Machine::objectOf(const Value &Pointer) const {
  return Pointer.Is == Value::Pointer ? &Objects[Pointer.Ref] : nullptr;
}

const Variable *Machine::symbolOf(const CudaCall &Call) const {
  const Object *Named = objectOf(Call.argument(api::Role::Symbol));
  return Named && Named->Is == Object::StandIn ? Named->Var : nullptr;
}

llvm::ArrayRef<Value> Machine::alternatives(const Value &V) const {
  if (V.Is == Value::Choice)
    return Choices[V.Ref];
  return V;
}

const Contents &Machine::contents(ObjectId Id) const {
  static const Contents Nothing;
  if (const Contents *Written = Now.Objects.find(Id))
    return *Written;
  return Objects[Id].Initial ? *Objects[Id].Initial : Nothing;
}

Contents &Machine::writable(ObjectId Id) {
  if (Objects[Id].Is == Object::Global)
    KnownGlobals.insert(Id);
  Memory::Entry &Entry = Now.Objects[Id];
  if (Entry.use_count() != 1)
    Entry = std::make_shared<Contents>(contents(Id));
  return *Entry;
}

Value Machine::create(Object New) {
  if (Objects.size() == Memory::Capacity)
    return fresh();
  Place Origin = New.MadeAt;
  Objects.push_back(std::move(New));
  return Value::pointer(Objects.size() - 1, Origin);
}

Value Machine::namedObject(uint64_t Key) {
  ObjectId &Id = Named[Key];
  if (Id == 0)
    Id = create({.Is = Object::Heap,
                 .Initial = std::make_shared<Contents>(Value::integer(0))})
             .Ref;
  return Value::pointer(Id);
}

void Machine::initialise(const Variable &V, const Value &Address) {
  // It ran before main, so every path sees the result.
  State Outside = Now;
  Now.Objects = {};
  Now.Locks = nullptr;
  llvm::SaveAndRestore Alone(Initialising, true);
  llvm::SaveAndRestore Unhurried(Self->Deadline, UINT64_MAX);
  const Routine &Initialiser = *V.Owner.Functions[V.Facts.Initialiser];
  enter(Initialiser, 0, {}, {{Address}, {}, nullptr, V.Owner});
  Now.Objects.forEachDifference(
      {},
      [&](ObjectId Id, const Memory::Entry &Written, const Memory::Entry &) {
        if (Written)
          Objects[Id].Initial = Written;
      });
  Now = std::move(Outside);
}

Value Machine::global(const Variable &V, const Routine &User, Place At) {
  auto Key = std::pair(&V, V.Facts.ThreadLocal ? Self->Id : 0);
  if (ObjectId Known = Globals.lookup(Key))
    return Value::pointer(Known, At);

  // The one function that changes a variable finds it untouched the first time.
  bool Untouched =
      V.Facts.Const ||
      (V.Users.empty() && (V.Facts.LinkName == 0 || How == FromMain)) ||
      (!GlobalsAreUnknown &&
       (How == FromMain ||
        (How != Values && V.Users.size() == 1 && V.Users[0] == &User)));
  const Routine &Initialiser = *V.Owner.Functions[V.Facts.Initialiser];
  // One that uses CUDA or threads cannot be run late; see Machine::run.
  bool CanInitialise =
      (Initialiser.OwnEffects & (CallsCuda | StartsThreads)) == 0 &&
      (V.Facts.Const ||
       (Initialiser.Effects & (CallsCuda | StartsThreads)) == 0) &&
      Self->Nesting < limits::Nesting;
  bool Known = Untouched && !V.isSymbol() && CanInitialise &&
               (V.Facts.Defined || Initialiser.hasCode());

  Value Address = create({.Is = V.isSymbol() ? Object::StandIn : Object::Global,
                          .MadeAt = V.where(),
                          .Name = V.Name,
                          .Var = &V,
                          .Initial = std::make_shared<Contents>(
                              Known ? Value::integer(0) : fresh())});
  if (Address.Is != Value::Pointer)
    return Address;
  Globals[Key] = Address.Ref;
  if (Known && Initialiser.hasCode())
    initialise(V, Address);
  if (Known)
    KnownGlobals.insert(Address.Ref);
  return Value::pointer(Address.Ref, At);
}

Value Machine::string(llvm::StringRef Text, Place At) {
  ObjectId &Id = Strings[Text];
  if (Id == 0)
    Id = create({.Is = Object::String,
                 .Name = Text,
                 .Initial = std::make_shared<Contents>(fresh())})
             .Ref;
  return Value::pointer(Id, At);
}

Value Machine::asPointer(const Value &V) {
  if (V.Is != Value::Unknown)
    return V;
  ObjectId &Id = Named[V.Name];
  if (Id == 0) {
    Value Filler = Value::unknown(
        V.Name, V.has(Value::FromCaller) ? Value::FromCallersObject : 0);
    Id = create({.Is = Object::Assumed,
                 .Initial = std::make_shared<Contents>(Filler)})
             .Ref;
  }
  if (Id == 0)
    return V;
  Value Pointer = Value::pointer(Id);
  Pointer.Offset = V.Offset;
  Pointer.Traits = Value::Assumed | (V.Traits & Value::FromCaller);
  return Pointer;
}

Value Machine::offset(const Value &Base, const Value &Bytes,
                      int64_t MemberSize) {
  if (Base.Is == Value::Choice) {
    Value Moved;
    for (const Value &Alternative : alternatives(Base))
      Moved = join(Moved, offset(Alternative, Bytes, MemberSize), Base.Name);
    return Moved;
  }
  if (Bytes.isInteger(0) && MemberSize == 0)
    return Base;
  Value Moved =
      compute(BinaryOp::Add, asPointer(defined(Base)), defined(Bytes));
  if (Moved.Is == Value::Pointer && MemberSize != 0 && Moved.Name == 0)
    Moved.Span = MemberSize <= UINT32_MAX ? MemberSize : 0;
  return Moved;
}

Value Machine::load(const Value &Address, int64_t Size, bool Atomic) {
  if (Address.Is == Value::Choice) {
    Value Either;
    for (const Value &Alternative : alternatives(Address))
      Either = join(Either, load(Alternative, Size, Atomic), Address.Name);
    return Either;
  }
  Value From = asPointer(Address);
  if (From.Is != Value::Pointer || !isHostMemory(Objects[From.Ref]))
    return fresh();
  bool Shared = observed(From, Atomic);
  Value V = contents(From.Ref).load(From, Size);
  if (V.Is == Value::Unknown && From.Name != 0) {
    // A call through a table of functions may reach any of them.
    llvm::SmallVector<Value, 4> Entries;
    contents(From.Ref).forEachValue(From, Size, [&](const Value &Entry) {
      if (Entry.Is == Value::Function &&
          Entries.size() < limits::Alternatives &&
          !llvm::is_contained(Entries, Entry))
        Entries.push_back(Entry);
    });
    const Variable *Table = Objects[From.Ref].Var;
    if (!Entries.empty() && (!Table || Table->Users.empty()) &&
        Size == sizeof(void *)) {
      Choices.push_back(std::move(Entries));
      return {.Is = Value::Choice,
              .Traits = Value::MaybeNull,
              .Ref = static_cast<uint32_t>(Choices.size() - 1),
              .Name = V.Name};
    }
  }
  if (V.Is == Value::Unknown && Size <= int64_t{sizeof(int)} &&
      From.Name == 0 && From.Span != Size && (P.Effects & ChangesDevice) != 0)
    Elements.try_emplace(V.Name, From.Ref, From.Offset);
  if (V.Is == Value::Unknown && (Atomic || (Shared && Now.Locks)))
    V.Traits |= Value::Contended;
  return V;
}

void Machine::store(const Value &Address, int64_t Size, const Value &V) {
  for (const Value &Alternative : alternatives(Address)) {
    Value To = asPointer(Alternative);
    if (To.Is != Value::Pointer || !isHostMemory(Objects[To.Ref]))
      continue;
    Value Stored = Address.Is == Value::Choice
                       ? join(contents(To.Ref).load(To, Size), V, Address.Name)
                       : V;
    writable(To.Ref).store(To, Size, Stored);
    published(To);
  }
}

void Machine::fill(const Value &Address, const Value &Bytes,
                   const Value &Filler) {
  for (const Value &Alternative : alternatives(Address)) {
    Value To = asPointer(Alternative);
    if (To.Is != Value::Pointer || !isHostMemory(Objects[To.Ref]))
      continue;
    writable(To.Ref).fill(To, sizeOrAll(Bytes),
                          Address.Is == Value::Choice ? fresh() : Filler);
    published(To);
  }
}

void Machine::copy(const Value &To, const Value &From, const Value &Bytes) {
  Value Target = asPointer(To);
  Value Source = asPointer(From);
  int64_t Size = sizeOrAll(Bytes);
  if (Target.Is != Value::Pointer || Source.Is != Value::Pointer ||
      !isHostMemory(Objects[Target.Ref]) ||
      !isHostMemory(Objects[Source.Ref])) {
    fill(To, Bytes, fresh());
    return;
  }
  observed(Source, /*Atomic=*/false);
  // An element at an unknown index keeps the pointers in its first words.
  if ((Target.Name != 0 || Source.Name != 0) && Size % Word == 0 &&
      Size <= 4 * Word) {
    for (int64_t At = 0; At < Size; At += Word) {
      Value Part = load(offset(Source, Value::integer(At), 0), Word);
      store(offset(Target, Value::integer(At), 0), Word, Part);
    }
    return;
  }
  Contents &Written = writable(Target.Ref);
  Written.copy(Target, contents(Source.Ref), Source, Size);
  published(Target);
}

uint64_t Machine::fingerprint(const Value &Address, const Value &Bytes) {
  Value From = asPointer(Address);
  if (From.Is != Value::Pointer || !isHostMemory(Objects[From.Ref]))
    return defined(From).hash();
  return hashOf(contents(From.Ref).fingerprint(From, sizeOrAll(Bytes)),
                From.Name);
}

void Machine::clobber(const Value &Pointer, uint64_t Cause, unsigned Depth) {
  for (const Value &Alternative : alternatives(Pointer)) {
    Value To = asPointer(Alternative);
    const Object *Target = objectOf(To);
    if (!Target || !isHostMemory(*Target) || Target->Is == Object::String ||
        (Target->Var && Target->Var->Facts.Const))
      continue;
    llvm::SmallVector<Value> Held;
    contents(To.Ref).forEachValue(To, ToTheEnd, [&](const Value &V) {
      if (Depth > 1 && (V.Is == Value::Pointer || V.Is == Value::Choice))
        Held.push_back(V);
    });
    Steps += Held.size();
    fill(To, {}, Value::unknown(hashOf(Cause, Depth)));
    for (auto [Index, Inner] : llvm::enumerate(Held))
      clobber(Inner, hashOf(Cause, Index), Depth - 1);
  }
}

void Machine::clobberGlobals(const Routine *WrittenBy) {
  auto Forget = [&](ObjectId Id) {
    clobber(Value::pointer(Id), fresh().Name, 1);
  };
  constexpr size_t MaxSearched = 64;
  std::vector<const Routine *> Reached;
  if (WrittenBy)
    Reached = Program::reachableFrom(*WrittenBy, MaxSearched);
  Steps += Reached.size();
  if (WrittenBy && Reached.size() < MaxSearched) {
    for (const Routine *R : Reached)
      for (const Variable *V : R->Writes)
        Forget(global(*V, *R, 0).Ref);
    return;
  }

  // Code in another file can only change what it can name.
  GlobalsAreUnknown |= WrittenBy != nullptr;
  for (ObjectId Id : KnownGlobals.takeVector()) {
    const Variable &V = *Objects[Id].Var;
    ++Steps;
    if (WrittenBy ? !V.Users.empty() : V.Facts.LinkName != 0) {
      Forget(Id);
      KnownGlobals.remove(Id);
    } else if (!V.Users.empty()) {
      KnownGlobals.insert(Id);
    }
  }
}

Value Machine::accessMemory(Frame &F, const Instr &I,
                            llvm::ArrayRef<Value> Operands) {
  const Module &Unit = F.Code.Owner;
  Place At = Unit.place(I.Site);
  auto Check = [&](const Value &Address, bool Writes) {
    if (const Object *Target = objectOf(alternatives(Address).front());
        Target && Target->Is == Object::StandIn)
      checkHostAccess(*this, Address, Writes, here(F, I));
  };
  switch (I.Kind) {
  case Op::Local: {
    Value Address = create({.MadeAt = At, .Name = Unit.string(I.Ref)});
    if (Address.Is == Value::Pointer)
      F.Locals.push_back(Address.Ref);
    return Address;
  }
  case Op::Heap:
    return create({.Is = Object::Heap, .MadeAt = At});
  case Op::GlobalRef:
    return global(*Unit.Globals[I.Ref], F.Code, At);
  case Op::String:
    return string(Unit.string(I.Ref), At);
  case Op::Offset:
    return offset(Operands[0], Operands[1], I.Imm);
  case Op::Load:
    Check(Operands[0], /*Writes=*/false);
    return load(Operands[0], I.Imm, (I.Flags & Atomic) != 0);
  case Op::Store:
    Check(Operands[0], /*Writes=*/true);
    store(Operands[0], I.Imm, Operands[1]);
    break;
  case Op::Copy:
  case Op::Fill:
    if (Operands[2].isInteger(0))
      break;
    Check(Operands[0], /*Writes=*/true);
    if (I.Kind == Op::Fill) {
      fill(Operands[0], Operands[2], defined(Operands[1]));
      break;
    }
    Check(Operands[1], /*Writes=*/false);
    copy(Operands[0], Operands[1], Operands[2]);
    break;
  default:
    Classes.emplace_back(&Unit, I.Ref);
    store(Operands[0], sizeof(void *),
          {.Is = Value::Class,
           .Ref = static_cast<uint32_t>(Classes.size() - 1),
           .Offset = I.Imm});
  }
  return {};
}

} // namespace cudatidy::analysis
