//===- ModelCuda.cpp - Launches that are written as calls -----------------===//

#include "Lower/Models/Models.h"
#include "Lower/Models/Overloads.h"

using namespace clang;

namespace cudatidy::lowering {

Modelled modelCudaFunction(const Use &U) {
  HostLowering &L = U.L;
  if (!U.is("cudaLaunchKernelEx") || U.Args.size() < 2)
    return std::nullopt;
  SmallVector<Reg> Parts{U.value(1), L.unknown()};
  if (const RecordDecl *Config = recordOf(U.Args[0].Type->getPointeeType()))
    for (const FieldDecl *Field : Config->fields())
      if (nameOf(Field) == "stream")
        Parts[1] = L.load(L.member(U.value(0), offsetOf(Field)));
  for (const Operand &Argument : U.Args.drop_front(2)) {
    Operand Passed = Argument.Type->isArrayType() ? L.keep(Argument) : Argument;
    Parts.push_back(L.addressOf(Passed));
    Parts.push_back(L.integer(L.size(Passed.Type)));
  }
  L.emit(Op::Launch, Parts);
  return L.integer(0);
}

void launchThrustFunctors(HostLowering &L, const Invocation &Call) {
  for (const Operand &Argument : Call.Args) {
    const CXXRecordDecl *Class = classOf(Argument.Type);
    if (!Class || L.Unit.isSystem(Class))
      continue;
    forEachCallOperator(Class, [&](const CXXMethodDecl *Operator) {
      // A functor that can run on the host may be given host iterators.
      if (runsOnHost(Operator)) {
        if (Operator->hasAttr<CUDADeviceAttr>())
          L.approximate(facts::Approximation::UnseenLaunch, {});
        return;
      }
      Reg Kernel = L.emit(Op::FunctionRef, {}, 0, L.Unit.function(Operator));
      L.emit(Op::Launch, {Kernel, L.unknown(), Argument.Holder,
                          L.integer(L.size(Argument.Type))});
    });
  }
}

} // namespace cudatidy::lowering
