//===- Models.cpp - Finds the model of a library function -----------------===//

#include "Lower/Models/Models.h"

#include "CudaModel/Api.h"
#include "llvm/ADT/StringExtras.h"

using namespace clang;

namespace cudatidy::lowering {
namespace {

using Model = Modelled (*)(const Use &);

bool isStandardLike(StringRef Namespace) {
  return llvm::is_contained({"std", "__gnu_cxx", "boost", "tbb", "oneapi"},
                            Namespace);
}

Model modelOf(const CXXRecordDecl *Class) {
  static const llvm::StringMap<Model> Models = [] {
    const std::pair<Model, const char *> Table[] = {
        {modelThread, "thread jthread"},
        {modelThreadGroup, "thread_group task_group task_group_base"},
        {modelFuture, "future shared_future __basic_future"},
        {modelPromise, "promise packaged_task"},
        {modelMutex,
         "mutex recursive_mutex timed_mutex recursive_timed_mutex shared_mutex "
         "shared_timed_mutex spin_mutex QMutex QBasicMutex QRecursiveMutex"},
        {modelGuard,
         "lock_guard scoped_lock unique_lock shared_lock unique_scoped_lock"},
        {modelCondition, "condition_variable condition_variable_any"},
        {modelCounter, "latch counting_semaphore"},
        {modelBarrier, "barrier"},
        {modelAtomic, "atomic __atomic_base atomic_flag"},
        {modelSequence, "vector deque list queue stack"},
        {modelMap, "map unordered_map"},
        {modelIterator, "__normal_iterator _Deque_iterator _List_iterator "
                        "_List_const_iterator"},
        {modelUniquePointer, "unique_ptr"},
        {modelSharedPointer, "shared_ptr __shared_ptr __shared_ptr_access"},
        {modelFunctionObject, "function move_only_function"},
        {modelBinder, "_Bind _Mem_fn _Mem_fn_base reference_wrapper"},
    };
    llvm::StringMap<Model> Map;
    for (auto [Function, Names] : Table)
      for (StringRef Name : llvm::split(Names, ' '))
        Map[Name] = Function;
    return Map;
  }();
  StringRef Name = nameOf(Class);
  return isStandardLike(outerNamespace(Class)) || Name.starts_with("Q")
             ? Models.lookup(Name)
             : nullptr;
}

StringRef useName(const FunctionDecl *F) {
  if (isa<CXXConstructorDecl>(F))
    return "construct";
  if (isa<CXXDestructorDecl>(F))
    return "destroy";
  if (isa<CXXConversionDecl>(F))
    return "convert";
  if (F->isOverloadedOperator())
    return getOperatorSpelling(F->getOverloadedOperator());
  StringRef Name = nameOf(F);
  Name.consume_front("__builtin_");
  return Name;
}

void swapBytes(HostLowering &L, Reg First, Reg Second, int64_t Size) {
  Reg Spare = L.temporary(Size);
  L.copy(Spare, First, Size);
  L.copy(First, Second, Size);
  L.copy(Second, Spare, Size);
}

Modelled modelMethod(const Use &U, const CXXRecordDecl *Class) {
  if (U.Class == "basic_string" && U.is("c_str"))
    return U.L.emit(Op::String);
  Model Found = modelOf(Class);
  if (!Found)
    return std::nullopt;
  if (U.is("swap") && U.Args.size() == 1) {
    swapBytes(U.L, U.This, U.address(0), U.L.size(U.Self));
    return Done;
  }
  if (Modelled Result = Found(U))
    return Result;
  if (U.is("=") && U.Args.size() == 1) {
    U.L.assign(U.This, U.Self, U.Args[0]);
    return U.This;
  }
  return std::nullopt;
}

Modelled modelFunction(const Use &U) {
  if (U.is("swap") && U.Args.size() == 2) {
    swapBytes(U.L, U.address(0), U.address(1), U.L.size(U.Args[0].Type));
    return Done;
  }
  for (Model Candidate :
       {modelMemoryFunction, modelIteratorOperator, modelCallableFunction,
        modelSyncFunction, modelThreadFunction, modelCudaFunction})
    if (Modelled Result = Candidate(U))
      return Result;
  return std::nullopt;
}

} // namespace

Reg Use::value(size_t Index) const {
  return Index < Args.size() ? L.valueOf(Args[Index]) : L.unknown();
}

Reg Use::address(size_t Index) const {
  return Index < Args.size() ? L.addressOf(Args[Index]) : L.unknown();
}

bool Use::takesOwnKind() const {
  return Args.size() == 1 && nameOf(classOf(Args[0].Type)) == Class;
}

Reg Use::takeWords(int64_t Count) const {
  L.copy(This, Args[0].Holder, Count * Word);
  if (Args[0].Expiring)
    L.zero(Args[0].Holder, Count * Word);
  return This;
}

Modelled modelCall(HostLowering &L, const Invocation &Call) {
  const FunctionDecl *F = Call.Callee;
  Use U{L,         useName(F),         "", {}, Call.This, Call.Args,
        Call.Into, F->getReturnType(), F};
  if (const auto *Method = dyn_cast<CXXMethodDecl>(F)) {
    if (Method->isStatic())
      return std::nullopt;
    U.Class = nameOf(Method->getParent());
    U.Self = Method->getFunctionObjectParameterType().getUnqualifiedType();
    return modelMethod(U, Method->getParent());
  }
  // Off Windows, a project declares the Windows API itself.
  StringRef Namespace = outerNamespace(F);
  if (isStandardLike(Namespace) ||
      (Namespace.empty() && (L.Unit.isSystem(F) || !F->isDefined())))
    return modelFunction(U);
  return std::nullopt;
}

bool modelConstruction(HostLowering &L, const CXXRecordDecl *Class, QualType T,
                       Reg Address, Operands Args) {
  Model Found = modelOf(Class);
  return Found && Found({L, "construct", nameOf(Class), T, Address, Args});
}

void modelCallbacks(HostLowering &L, const Invocation &Call) {
  if (isa<CXXMethodDecl>(Call.Callee) || followsSystemBody(Call.Callee))
    return;
  StringRef Namespace = outerNamespace(Call.Callee);
  if (Namespace == "thrust")
    launchThrustFunctors(L, Call);
  else if (Namespace == "std")
    for (const Operand &Argument : Call.Args)
      if (const CXXRecordDecl *Class = classOf(Argument.Type);
          Class && Class->isLambda() && !L.Unit.isSystem(Class))
        L.branch(L.unknown(), [&] { invokeWithUnknowns(L, Argument); });
}

bool followsSystemBody(const FunctionDecl *F) {
  StringRef Namespace = outerNamespace(F);
  if (Namespace.empty())
    return !api::isCudaFunction(nameOf(F)) &&
           !api::isLibraryFunction(nameOf(F)) && F->getBuiltinID() == 0;
  if (Namespace != "std")
    return !isWellKnownLibrary(Namespace) && !Namespace.starts_with("__") &&
           !llvm::is_contained({"cuda", "nvcuda", "nv", "cooperative_groups"},
                               Namespace);
  if (const auto *Method = dyn_cast<CXXMethodDecl>(F)) {
    StringRef Class = nameOf(Method->getParent());
    return Class.starts_with("_Optional") ||
           llvm::is_contained({"optional", "_Storage", "pair", "tuple",
                               "_Tuple_impl", "_Head_base", "array",
                               "__array_traits", "initializer_list", "span",
                               "__extent_storage"},
                              Class);
  }
  return llvm::is_contained({"get", "__get_helper", "make_pair", "make_tuple",
                             "tie", "min", "max", "exchange", "__exchange",
                             "begin", "end", "size", "data", "for_each",
                             "_Construct"},
                            nameOf(F));
}

} // namespace cudatidy::lowering
