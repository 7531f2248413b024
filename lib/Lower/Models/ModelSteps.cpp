//===- ModelSteps.cpp - Lowers the steps of a model file ------------------===//
//
// A step becomes ordinary instructions, or calls of CUDA's runtime.
//
//===----------------------------------------------------------------------===//

#include "Lower/Models/Models.h"
#include "Lower/Models/Terms.h"

using namespace clang;
using namespace cudatidy::facts;
using cudatidy::models::Action;
using cudatidy::models::Step;
using cudatidy::models::Term;

namespace cudatidy::lowering {
namespace {

constexpr int64_t IntSize = 4;
constexpr int64_t StreamNonBlocking = 1;

class StepLowering {
public:
  StepLowering(HostLowering &L, const Invocation &Call, const models::Model &M)
      : L(L), Call(Call), M(M), Named(L, Call) {}

  Reg run() {
    Reg Result = M.has(Action::Pure) ? pureResult() : callItself();
    for (const Step &S : M.Steps)
      lower(S);
    if (Call.Callee->isNoReturn())
      L.emit(Op::Stop);
    return Named.Result == NoReg ? Result : Named.Result;
  }

private:
  bool mentions(llvm::function_ref<bool(const Term &)> Matches) const {
    return llvm::any_of(
        M.Steps, [&](const Step &S) { return llvm::any_of(S.Terms, Matches); });
  }

  /// The call itself writes through the arguments that no step accounts for. A
  /// fallback's may turn out to have a body in another file, so it gets all.
  Reg callItself() {
    Invocation Rest = Call;
    if (M.has(Action::Fallback))
      return L.callAsWritten(Rest);
    for (auto [Position, Argument] : llvm::enumerate(Rest.Args))
      if (auto Index = static_cast<int64_t>(Position);
          mentions([&](const Term &T) {
            return (T.Is == Term::Argument && T.Number == Index) ||
                   (T.Is == Term::ArgumentsFrom && T.Number <= Index);
          }))
        Argument.Holder = NoReg;
    if (mentions([](const Term &T) {
          return T.Is == Term::This || T.Is == Term::Held;
        }) ||
        M.has(Action::SaveDevice) || M.has(Action::RestoreDevice) ||
        M.has(Action::SaveStream) || M.has(Action::RestoreStream) ||
        M.has(Action::Hold))
      Rest.This = NoReg;
    Rest.Virtual = false;

    bool Needed = Rest.This != NoReg || Call.Into != NoReg ||
                  (!Call.Callee->getReturnType()->isVoidType() &&
                   !M.has(Action::Return) && !M.has(Action::ReturnInside)) ||
                  llvm::any_of(Rest.Args, [](const Operand &Argument) {
                    return Argument.Holder != NoReg;
                  });
    return Needed ? L.callAsWritten(Rest) : NoReg;
  }

  /// An unknown value that the object and the scalar arguments determine.
  Reg pureResult() {
    if (Call.Callee->getReturnType()->isVoidType())
      return NoReg;
    SmallVector<Reg> Inputs{
        L.emit(Op::String, {}, 0, L.Unit.string(qualifiedName(Call.Callee)))};
    if (Call.This != NoReg)
      Inputs.push_back(value({Term::Held}));
    for (const Operand &Argument : Call.Args)
      Inputs.push_back(isAggregate(Argument.Type) ? L.unknown()
                                                  : L.valueOf(Argument));
    Reg Result = Inputs.size() == 1 ? L.unknown() : L.emit(Op::Pure, Inputs);
    if (Call.Into != NoReg)
      L.emit(Op::Fill, {Call.Into, Result,
                        L.integer(L.size(Call.Callee->getReturnType()))});
    return Result;
  }

  FunctionId standIn(uint16_t Traits) {
    return L.Unit.undeclared(qualifiedName(Call.Callee), HasModel | Traits);
  }
  Reg callById(FunctionId Id, ArrayRef<Reg> Args) {
    SmallVector<Reg> Parts{L.emit(Op::FunctionRef, {}, 0, Id), NoReg};
    llvm::append_range(Parts, Args);
    return L.emit(Op::Call, Parts);
  }
  /// Gives an unknown value whose doubt names the modelled function.
  Reg doubt(uint16_t Traits = 0) { return callById(standIn(Traits), {}); }
  void cuda(StringRef Name, ArrayRef<Reg> Args = {}) {
    callById(L.Unit.undeclared(Name, HasModel), Args);
  }
  /// What a function stores through its first argument.
  Reg cudaResult(StringRef Name, int64_t Size, ArrayRef<Reg> Rest = {}) {
    SmallVector<Reg> Args{L.temporary(Size)};
    llvm::append_range(Args, Rest);
    cuda(Name, Args);
    return L.load(Args[0], Size);
  }

  Reg value(const Term &T) {
    std::optional<Reg> Found = Named.value(T);
    return Found ? *Found : doubt();
  }
  /// An operand that may be left out, and is then unknown.
  Reg optionalValue(const Step &S, size_t Index) {
    return Index < S.Terms.size() ? value(S.Terms[Index]) : doubt();
  }

  /// The size of an element is not known, so only the first has a known place.
  Reg inside(Reg Memory, Reg Index) {
    return L.emit(Op::Offset, {Memory, L.binary(BinaryOp::Mul, Index,
                                                L.emit(Op::Pure, Memory))});
  }

  Reg currentDevice() { return cudaResult("cudaGetDevice", IntSize); }
  /// A negative number stands for the current device.
  Reg ifCurrent(Reg Device, Body Then, Body Else) {
    return L.branch(L.binary(BinaryOp::Less, Device, L.integer(0)), Then, Else,
                    OnlyIfCertain);
  }
  Reg device(const Step &S, size_t Index) {
    if (Index >= S.Terms.size())
      return currentDevice();
    Reg Device = value(S.Terms[Index]);
    return ifCurrent(
        Device, [&] { return currentDevice(); }, [&] { return Device; });
  }
  void setDevice(const Term &T) {
    if (std::optional<Reg> Device = Named.value(T))
      ifCurrent(*Device, {}, [&] { cuda("cudaSetDevice", *Device); });
    else
      doubt(MaySelectDevice);
  }

  Reg currentStream(Reg Device) {
    return L.element(threadState(L), Device, Word);
  }
  Reg createStream(const Step &S, int64_t Flags) {
    auto Create = [&] {
      return cudaResult("cudaStreamCreateWithFlags", Word, L.integer(Flags));
    };
    if (S.Terms.size() == 1)
      return Create();
    Reg Device = value(S.Terms[1]);
    return ifCurrent(Device, Create, [&] {
      Reg Before = currentDevice();
      cuda("cudaSetDevice", Device);
      Reg Stream = Create();
      cuda("cudaSetDevice", Before);
      return Stream;
    });
  }

  Reg allocate(StringRef How) { return cudaResult(How, Word, L.unknown()); }

  void allocateIfNull(const Term &T, Body Otherwise) {
    Named.store(T,
                L.branch(
                    L.isZero(value(T)), [&] { return allocate("cudaMalloc"); },
                    Otherwise, OnlyIfCertain));
  }

  void use(Reg Stream, ArrayRef<Term> Pointers) {
    SmallVector<Reg> Parts{NoReg, Stream};
    for (const Operand &Each : Named.arguments(Pointers)) {
      Operand Passed = Each.Type->isArrayType() ? L.keep(Each) : Each;
      Parts.push_back(L.addressOf(Passed));
      Parts.push_back(L.integer(L.size(Passed.Type)));
    }
    Parts[0] = L.emit(Op::FunctionRef, {}, 0,
                      L.Unit.undeclaredKernel(qualifiedName(Call.Callee),
                                              Parts.size() / 2 - 1));
    L.emit(Op::Launch, Parts, 0, L.Unit.plainCall());
  }

  void operate(Op Kind, const Term &T, uint8_t Flags = 0) {
    Reg Mutex = Named.mutex(T);
    auto Emit = [&] { L.emit(Kind, Mutex, 0, 0, Flags); };
    // A guard may hold no mutex.
    if (T.Is == Term::Held)
      L.branch(L.isZero(Mutex), {}, Emit, OnlyIfCertain);
    else
      Emit();
  }
  void tryLock(const Term &T, uint8_t Flags = 0) {
    L.approximate(Approximation::TryLock, [&] { operate(Op::Lock, T, Flags); });
  }

  void invoke(ArrayRef<Term> List) {
    if (std::optional<Invocation> Method = Named.method(List.front())) {
      L.call(*Method);
      return;
    }
    SmallVector<Operand, 4> Args = Named.arguments(List);
    if (Args.empty())
      return;
    Operand Given = L.invoke(Args[0], Operands(Args).drop_front(), Call.Into);
    QualType Returns = Call.Callee->getReturnType();
    if (Returns->isScalarType() &&
        L.Context.hasSameUnqualifiedType(Given.Type, Returns))
      Named.Result = L.valueOf(Given);
  }
  Reg start(ArrayRef<Term> List, uint8_t Flags) {
    if (std::optional<Invocation> Method = Named.method(List.front()))
      return L.emit(Op::Spawn, L.closure([&] { L.call(*Method); }), 0, 0,
                    Flags);
    SmallVector<Operand, 4> Args = Named.arguments(List);
    return Args.empty() ? L.unknown() : spawn(L, Args, Flags);
  }

  void callLast(ArrayRef<Term> List) {
    Reg Last = bindForLater(L, Named.arguments(List));
    L.nest(Op::AtExit, {}, {[&] { L.emit(Op::Call, {Last, NoReg}); }},
           OfThread);
  }

  void serve(ArrayRef<Term> List) {
    Reg MayBeSerial = List.size() == 1 ? L.integer(0) : value(List[1]);
    serveHandlers(L, Named.mutex(List[0]), [&] {
      L.branch(MayBeSerial, [&] { doubt(MayWaitForThreads); });
    });
  }

  void freeOrThrow(Reg Pointer) {
    L.branch(L.isZero(Pointer), {}, [&] {
      L.branch(callById(L.Unit.undeclared("cudaFree", HasModel), Pointer),
               [&] { L.emit(Op::Stop); });
    });
  }

  /// Another thread waits for the stream's work so far, and then calls.
  void callAfter(Reg Stream, ArrayRef<Term> List) {
    SmallVector<Operand, 4> Args = Named.arguments(List);
    for (Operand &Argument : Args)
      Argument = L.keep(Argument);
    L.emit(Op::Enqueue,
           {L.closure([&] { L.invoke(Args[0], Operands(Args).drop_front()); }),
            Stream},
           0, L.Unit.plainCall());
  }

  void lower(const Step &S) {
    ArrayRef<Term> T = S.Terms;
    const Term Held{Term::Held};
    switch (S.Does) {
    case Action::Set:
      return Named.store(T[0], value(T[1]));
    case Action::Forget:
      return Named.store(T[0], doubt());
    case Action::Return:
      return Named.store({Term::Result}, value(T[0]));
    case Action::ReturnInside:
      return Named.store(
          {Term::Result},
          inside(value(T[0]), T.size() > 1 ? value(T[1]) : L.unknown()));
    case Action::Read:
      L.load(value(T[0]), 1);
      return;
    case Action::Overwrite:
      L.emit(Op::Fill, {value(T[0]), doubt(), value(T[1])});
      return;
    case Action::Hold:
      return Named.store(Held, Named.mutex(T[0]));
    case Action::FailIf:
      L.branch(L.binary(BinaryOp::Equal, value(T[0]), value(T[1])),
               [&] { L.emit(Op::Stop); });
      return;

    case Action::Lock:
      return operate(Op::Lock, T[0]);
    case Action::LockShared:
      return operate(Op::Lock, T[0], SharedLock);
    case Action::TryLock:
      return tryLock(T[0]);
    case Action::TryLockShared:
      return tryLock(T[0], SharedLock);
    case Action::Unlock:
      return operate(Op::Unlock, T[0]);
    case Action::Yield:
      L.emit(Op::Yield);
      return;
    case Action::Call:
      return invoke(T);
    case Action::Spawn:
      return Named.store(T[0], start(T.drop_front(), 0));
    case Action::Post:
      start(T, Pooled);
      return;
    case Action::Join:
      L.emit(Op::Join, T.empty() ? NoReg : value(T[0]));
      return;
    case Action::Detach:
      L.emit(Op::Detach, value(T[0]));
      return;
    case Action::CallLast:
      return callLast(T);
    case Action::Keep:
      return keepHandler(L, Named.mutex(T[0]), Named.arguments(T.drop_front()));
    case Action::CallKept:
      return callHandlers(L, Named.mutex(T[0]));
    case Action::Serve:
      return serve(T);
    case Action::SetDevice:
      return setDevice(T[0]);
    case Action::GetDevice:
      return Named.store(T[0], device(S, 1));
    case Action::SaveDevice: {
      Reg Place = Named.savedDevice();
      return L.store(Place, currentDevice(), 1);
    }
    case Action::RestoreDevice:
      return cuda("cudaSetDevice", L.load(Named.savedDevice(), 1));
    case Action::EnablePeer:
      return cuda("cudaDeviceEnablePeerAccess", {value(T[0]), L.integer(0)});
    case Action::WaitDevice:
      return cuda("cudaDeviceSynchronize");

    case Action::Allocate:
      return Named.store(T[0], allocate("cudaMalloc"));
    case Action::AllocateManaged:
      return Named.store(T[0], allocate("cudaMallocManaged"));
    case Action::AllocateAsync:
      return Named.store(T[0], cudaResult("cudaMallocAsync", Word,
                                          {L.unknown(), optionalValue(S, 1)}));
    case Action::AllocateOnce:
      return allocateIfNull(T[0], [&] { return value(T[0]); });
    case Action::Reallocate:
      return allocateIfNull(T[0], [&] { return doubt(); });
    case Action::Free:
      return cuda("cudaFree", value(T[0]));
    case Action::FreeOrThrow:
      return freeOrThrow(value(T[0]));
    case Action::FreeAsync:
      return cuda("cudaFreeAsync", {value(T[0]), optionalValue(S, 1)});
    case Action::Use:
      return use(doubt(), T);
    case Action::UseOn:
      return use(value(T[0]), T.drop_front());

    case Action::CreateStream:
      return Named.store(T[0], createStream(S, 0));
    case Action::CreateNonBlockingStream:
      return Named.store(T[0], createStream(S, StreamNonBlocking));
    case Action::GetStream:
      return Named.store(T[0], L.load(currentStream(device(S, 1))));
    case Action::SetStream: {
      Reg Stream = value(T[0]);
      return L.store(currentStream(device(S, 1)), Stream);
    }
    case Action::SaveStream:
      return Named.store(Held, L.load(currentStream(currentDevice())));
    case Action::RestoreStream: {
      Reg Stream = value(Held);
      return L.store(currentStream(currentDevice()), Stream);
    }
    case Action::ForgetStream:
      L.emit(Op::Fill, {threadState(L), doubt(), L.unknown()});
      return;
    case Action::WaitStream:
      return cuda("cudaStreamSynchronize", value(T[0]));

    case Action::CallAfter:
      return callAfter(value(T[0]), T.drop_front());
    case Action::TestFunction:
      return registerTestFunction(L, Call, T[0].Number);
    case Action::TestFixture:
      return registerTestFixture(L, Call, T);
    default:
      if (uint16_t Trait = traitOf(S.Does))
        doubt(Trait);
    }
  }

  HostLowering &L;
  const Invocation &Call;
  const models::Model &M;
  Terms Named;
};

uint16_t doubtInPlaceOf(Action Does) {
  switch (Does) {
  case Action::Lock:
  case Action::LockShared:
  case Action::TryLock:
  case Action::TryLockShared:
  case Action::Join:
    return MayWaitForThreads;
  case Action::Call:
  case Action::CallKept:
  case Action::Serve:
    return MayWaitForThreads | MayWaitForDevice | MaySelectDevice;
  case Action::SetDevice:
  case Action::RestoreDevice:
    return MaySelectDevice;
  case Action::EnablePeer:
    return MayEnablePeer;
  case Action::WaitDevice:
  case Action::WaitStream:
  case Action::Free:
  case Action::FreeOrThrow:
  case Action::CallAfter:
    return MayWaitForDevice;
  default:
    return traitOf(Does);
  }
}

} // namespace

FunctionId pointeeFor(HostLowering &L, const FunctionDecl *F) {
  uint16_t Traits = 0;
  if (hasSteps(L, F))
    for (const Step &S : L.Unit.Models.of(F)->Steps)
      Traits |= doubtInPlaceOf(S.Does);
  return Traits == 0 ? L.Unit.function(F)
                     : L.Unit.undeclared(qualifiedName(F), HasModel | Traits);
}

Reg lowerSteps(HostLowering &L, const Invocation &Call,
               const models::Model &M) {
  return StepLowering(L, Call, M).run();
}

} // namespace cudatidy::lowering
