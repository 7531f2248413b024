//===- MachineContexts.cpp - The current device and context ---------------===//

#include "Analysis/Machine.h"

using cudatidy::api::Action;
using cudatidy::api::Role;

namespace cudatidy::analysis {

const Context *Machine::lostContext(uint64_t Cause) {
  return make(Context{Context::Lost, Value::unknown(Cause, Value::Generic), 0,
                      nullptr, /*Bound=*/true});
}

void Machine::bindContext() {
  UsedRuntimeApi = true;
  if (Now.Current->Bound)
    return;
  Context Bound = *Now.Current;
  Bound.Bound = true;
  Now.Current = make(Bound);
}

bool Machine::isAmongFirstTwo(const Value &Device) {
  if (FirstListed.size() < 2 && !llvm::is_contained(FirstListed, Device))
    FirstListed.push_back(Device);
  return llvm::is_contained(FirstListed, Device);
}

const Context *Machine::onDevice(const Value &Device, const Step *At) {
  const Context *Callers = callersContext();
  if (Device == Callers->Device)
    return Callers;
  Value Chosen = defined(Device);
  Context New{Chosen.has(Value::Generic) ? Context::Lost : Context::Chosen,
              Chosen, 0, At, /*Bound=*/true};
  if (auto It = Elements.find(Chosen.Name); It != Elements.end())
    New.Listed = It->second;
  // A program that names a third device does not run with two.
  if (Count.Is != Value::Undefined &&
      (Chosen.constant() >= 2 ||
       (New.Listed.Array != 0 && !isAmongFirstTwo(Chosen))))
    return lostContext(Chosen.hash());
  return make(New);
}

const Context *Machine::contextOf(const Value &Handle, const Step *At) {
  if (Handle.isInteger(0))
    return make(Context{});
  const Object *Made = objectOf(Handle);
  if (!Made || Made->Is != Object::CudaContext)
    return lostContext(defined(Handle).hash());
  Context Found = *Made->Under;
  if (At && Found.From == Context::Chosen)
    Found.ChosenAt = At;
  return make(Found);
}

Value Machine::handleOf(const Context &C) {
  if (!C.Bound)
    return Value::integer(0);
  if (C.Created != 0)
    return Value::pointer(C.Created);
  ObjectId &Id = Named[hashOf(Object::CudaContext, C.Device.hash())];
  if (Id == 0)
    Id = create({.Is = Object::CudaContext, .Under = make(C)}).Ref;
  return Value::pointer(Id);
}

void Machine::manageContext(const CudaCall &Call) {
  Value Device = Call.argument(Role::Device);
  Value Handle = Call.argument(Role::Context);
  auto Select = [&](const Context *New, const Context *Below) {
    Context Top = *New;
    Top.Below = Below;
    Top.ChosenOn = Now.On;
    Now.Current = make(Top);
    Self->Spreads = true;
  };
  auto Pop = [&] {
    Now.Current =
        Now.Current->Below ? Now.Current->Below : lostContext(fresh().Name);
  };
  auto Reset = [&](const Context *Victim) {
    yield();
    record({.Is = Event::Reset,
            .At = Call.At,
            .Other = Victim,
            .Name = Call.Name});
  };

  switch (Call.Row->Does) {
  case Action::SetDevice:
    Select(onDevice(Device, Call.At), Now.Current->Below);
    break;
  case Action::GetDevice:
    output(Call, Now.Current->Device, sizeof(int));
    break;
  case Action::DeviceHandle:
    output(Call, Device, sizeof(int));
    break;
  case Action::ResetDevice:
    Reset(Device.Is == Value::Undefined ? Now.Current
                                        : onDevice(Device, Call.At));
    break;
  case Action::EnablePeer:
    record({.Is = Event::EnablePeer,
            .At = Call.At,
            .Other = Device.Is == Value::Undefined
                         ? contextOf(Handle, Call.At)
                         : onDevice(Device, Call.At)});
    break;
  case Action::CreateContext: {
    Value Made = create({.Is = Object::CudaContext});
    if (Made.Is != Value::Pointer || Call.Args.empty())
      break;
    const Context *New =
        make(Context{Context::Chosen, defined(Call.Args.back()), Made.Ref,
                     Call.At, /*Bound=*/true});
    Objects[Made.Ref].Under = New;
    Select(New, Now.Current);
    output(Call, Made, Word);
    break;
  }
  case Action::DestroyContext: {
    const Context *Victim = contextOf(Handle, nullptr);
    Reset(Victim);
    if (isSameContext(*Victim, *Now.Current) == Answer::Yes)
      Pop();
    break;
  }
  case Action::SetContext:
    Select(contextOf(Handle, Call.At), Now.Current->Below);
    break;
  case Action::PushContext:
    Select(contextOf(Handle, Call.At), Now.Current);
    break;
  case Action::GetContext:
  case Action::PopContext:
    output(Call, handleOf(*Now.Current), Word);
    if (Call.Row->Does == Action::PopContext)
      Pop();
    break;
  case Action::RetainPrimary:
  case Action::ReleasePrimary: {
    const Context *Primary = onDevice(Device, Call.At);
    Value Made = handleOf(*Primary);
    output(Call, Made, Word);
    // The runtime and unseen callers hold references of their own.
    int &References = PrimaryReferences[Made.Ref];
    References += Call.Row->Does == Action::RetainPrimary ? 1 : -1;
    if (References == 0 && How == FromMain && !UsedRuntimeApi)
      Reset(Primary);
    break;
  }
  default:
    break;
  }
}

} // namespace cudatidy::analysis
