//===- UnitBuilder.cpp - The tables of a unit's facts ---------------------===//

#include "Lower/UnitBuilder.h"

#include "CudaModel/Traits.h"
#include "Lower/Device/PointerParams.h"
#include "Lower/MemorySpace.h"
#include "Lower/ObjectParams.h"
#include "Lower/Queries.h"
#include "llvm/Support/Path.h"

using namespace clang;
using namespace cudatidy::facts;

namespace cudatidy::lowering {
namespace {

bool isWritable(QualType Parameter) {
  // A class object may hold pointers.
  if (Parameter->isRecordType())
    return true;
  return (Parameter->isPointerType() || Parameter->isReferenceType()) &&
         !Parameter->getPointeeType().isConstQualified();
}

bool isTextOrReal(QualType Parameter) {
  QualType Pointee = Parameter->getPointeeType();
  StringRef Class = nameOf(Parameter.getNonReferenceType()->getAsRecordDecl());
  return Parameter->isRealFloatingType() || Class == "basic_string" ||
         Class == "basic_string_view" ||
         (!Pointee.isNull() && Pointee->isCharType() &&
          Pointee.isConstQualified());
}

void describeParameters(const FunctionDecl *F, const models::Model *M,
                        Function &Out) {
  auto Add = [&](bool Writable) {
    if (Writable && Out.NumParams < 64)
      Out.WritableParams |= uint64_t(1) << Out.NumParams;
    ++Out.NumParams;
  };
  const auto *Method = dyn_cast<CXXMethodDecl>(F);
  if (Method && Method->isImplicitObjectMemberFunction())
    Add(!Method->isConst());
  for (const ParmVarDecl *Parameter : F->parameters())
    Add(isWritable(Parameter->getType()));
  // scanf writes through its further arguments, and printf does not.
  const auto *Format = F->getAttr<FormatAttr>();
  bool ReadsRest = (M && M->has(models::Action::ReadsRest)) ||
                   (Format && !Format->getType()->isStr("scanf"));
  if (F->isVariadic() && !ReadsRest && Out.NumParams < 64)
    Out.WritableParams |= ~uint64_t(0) << Out.NumParams;
  Out.OnlyReports =
      F->isVariadic() ||
      (!F->param_empty() && llvm::all_of(F->parameters(), [](const auto *P) {
        return isTextOrReal(P->getType());
      }));
}

using Subobject = std::pair<const CXXRecordDecl *, int64_t>;

void collectBases(const CXXRecordDecl *Class, int64_t Offset,
                  SmallVectorImpl<Subobject> &Out) {
  if (!Class)
    return;
  Out.emplace_back(Class, Offset);
  for (const CXXBaseSpecifier &Base : Class->bases())
    if (!Base.isVirtual())
      collectBases(classOf(Base.getType()), Offset + offsetOf(Class, Base),
                   Out);
}

} // namespace

UnitBuilder::UnitBuilder(ASTContext &Context, Preprocessor &PP,
                         const models::ModelSet &Set)
    : Context(Context), PP(PP), Models(Set, Context.getSourceManager()),
      Mangler(Context.createMangleContext()) {
  Strings[""] = 0;
  Facts.Path = path(Context.getSourceManager().getMainFileID());
  Facts.IsCuda = Context.getLangOpts().CUDA;
  Facts.Relocatable = Context.getLangOpts().GPURelocatableDeviceCode;
  Facts.HasErrors = Context.getDiagnostics().hasErrorOccurred();
}

StringId UnitBuilder::string(StringRef Text) {
  auto [It, New] = Strings.try_emplace(Text, Facts.Strings.size());
  if (New)
    Facts.Strings.emplace_back(Text);
  return It->second;
}

StringId UnitBuilder::fileName(FileID File) {
  auto [It, New] = Files.try_emplace(File);
  const SourceManager &Sources = Context.getSourceManager();
  if (OptionalFileEntryRef Entry =
          New ? Sources.getFileEntryRefForID(File) : std::nullopt) {
    SmallString<256> Path(Entry->getName());
    Sources.getFileManager().makeAbsolutePath(Path);
    llvm::sys::path::remove_dots(Path, /*remove_dot_dot=*/true);
    It->second = string(Path);
  }
  return It->second;
}

StringRef UnitBuilder::path(FileID File) {
  StringId Name = fileName(File);
  return Facts.Strings[Name];
}

Site UnitBuilder::place(SourceLocation FileLoc) {
  const SourceManager &Sources = Context.getSourceManager();
  auto [File, Offset] = Sources.getDecomposedLoc(FileLoc);
  return {fileName(File), Sources.getLineNumber(File, Offset),
          Sources.getColumnNumber(File, Offset)};
}

SiteId UnitBuilder::site(SourceLocation Loc, FunctionId In) {
  if (Loc.isInvalid())
    return 0;
  auto [It, New] = Sites.try_emplace({Loc, In});
  if (!New)
    return It->second;

  const SourceManager &Sources = Context.getSourceManager();
  SourceLocation Used = Sources.getFileLoc(Loc);
  SourceLocation Spelled = Sources.getSpellingLoc(Loc);
  Site Here = place(Used);
  Here.Function = In;
  if (Spelled != Used && !Sources.isInSystemHeader(Spelled) &&
      fileName(Sources.getFileID(Spelled)) != 0) {
    Here.InMacro = Facts.Sites.size();
    Facts.Sites.push_back(place(Spelled));
  }
  Facts.Sites.push_back(Here);
  return It->second = Facts.Sites.size() - 1;
}

StringId UnitBuilder::linkName(const NamedDecl *D) {
  if (!D->isExternallyVisible() || D->isInvalidDecl() || D->isTemplated())
    return 0;
  if (!Mangler->shouldMangleDeclName(D))
    return string(nameOf(D));

  GlobalDecl Entity;
  if (const auto *Constructor = dyn_cast<CXXConstructorDecl>(D))
    Entity = GlobalDecl(Constructor, Ctor_Complete);
  else if (const auto *Destructor = dyn_cast<CXXDestructorDecl>(D))
    Entity = GlobalDecl(Destructor, Dtor_Complete);
  else if (const auto *F = dyn_cast<FunctionDecl>(D))
    Entity = isKernel(F) ? GlobalDecl(F, KernelReferenceKind::Kernel) : F;
  else
    Entity = cast<VarDecl>(D);
  SmallString<128> Name;
  llvm::raw_svector_ostream Out(Name);
  Mangler->mangleName(Entity, Out);
  return string(Name);
}

FunctionId UnitBuilder::function(const FunctionDecl *F) {
  auto [It, New] =
      Indices.try_emplace(F->getCanonicalDecl(), Facts.Functions.size());
  FunctionId Id = It->second;
  if (!New)
    return Id;
  if (const FunctionDecl *Definition = F->getDefinition())
    F = Definition;

  Function Out;
  const auto *Method = dyn_cast<CXXMethodDecl>(F);
  bool InLambda = Method && Method->getParent()->isLambda();
  Out.System = isSystem(F) || F->getBuiltinID() != 0;
  // Every unit that uses a system template has its own definition.
  if (!InLambda &&
      !(Out.System && (F->isInlined() || F->isTemplateInstantiation())))
    Out.LinkName = linkName(F);
  Out.Name = string(qualifiedName(F));
  Out.Where = site(F->getLocation(), Id);
  Out.Constructor = isa<CXXConstructorDecl>(F);
  Out.Destructor = isa<CXXDestructorDecl>(F);
  Out.HostOnly =
      !Out.System && runsOnHost(F) && !hasWritten<CUDADeviceAttr>(F) &&
      (InLambda ? !Method->getParent()->getDeclContext()->isFunctionOrMethod()
                : !F->hasAttr<CUDADeviceAttr>());
  Out.Exported = Out.LinkName != 0 && !Out.System && !F->isMain() &&
                 (!Method || Method->getAccess() == AS_public);
  if (Method && !Out.System && !InLambda && !Method->isStatic()) {
    std::string Class;
    llvm::raw_string_ostream Stream(Class);
    Method->getParent()->getNameForDiagnostic(
        Stream, Context.getPrintingPolicy(), /*Qualified=*/true);
    Out.Class = string(Class);
  }
  Out.IsKernel = isKernel(F);
  Out.Signature = signatureOf(F->getType());
  Out.ReturnsStatus = F->getReturnType()->isEnumeralType();
  Out.Model = traitsOf(Models.of(F));
  describeParameters(F, Models.of(F), Out);
  if (StringRef Name = Facts.Strings[Out.Name];
      !F->isTemplated() && (isKernel(F) || api::isLibraryFunction(Name) ||
                            ((!Method || Method->isStatic()) &&
                             api::isTemplateLibraryFunction(Name) &&
                             !api::onlyWrapsPointers(Name)))) {
    Out.PointerParams = pointerParams(F);
    Out.StreamParams = streamParams(F);
  }
  if (!Out.System && !Out.IsKernel && !F->isTemplated() &&
      (F->isDefined() || F->isImplicitlyInstantiable()))
    Out.Objects = objectParams(F);
  Facts.Functions.push_back(std::move(Out));
  FunctionDecls.push_back(F);
  return Id;
}

FunctionId UnitBuilder::undeclared(StringRef Name, uint16_t Traits) {
  StringId Spelling = string(Name);
  auto [It, New] =
      Undeclared.try_emplace({Spelling, Traits}, Facts.Functions.size());
  if (New) {
    Facts.Functions.push_back({.Name = Spelling,
                               .WritableParams = ~uint64_t(0),
                               .Model = Traits,
                               .System = true});
    FunctionDecls.push_back(nullptr);
  }
  return It->second;
}

FunctionId UnitBuilder::undeclaredKernel(StringRef Name, size_t Parameters) {
  Function Kernel{.Name = string(Name), .System = true};
  Kernel.NumParams = Parameters;
  Kernel.IsKernel = true;
  for (uint32_t Index = 0; Index < Parameters; ++Index)
    Kernel.Uses.push_back(
        {.Address = {{Source::Argument, Index, {0}}, {Linear::Varying}},
         .How = Reads | Escapes | Presumed});
  Facts.Functions.push_back(std::move(Kernel));
  FunctionDecls.push_back(nullptr);
  return Facts.Functions.size() - 1;
}

uint32_t UnitBuilder::plainCall() {
  // The runtime's header defines this from what it sees when it is included.
  Facts.Calls.push_back(
      {.PerThreadStream =
           PP.isMacroDefined("__CUDART_API_PER_THREAD_DEFAULT_STREAM") ||
           PP.isMacroDefined("__CUDA_API_PER_THREAD_DEFAULT_STREAM")});
  return Facts.Calls.size() - 1;
}

GlobalId UnitBuilder::threadState() {
  if (ThreadState == 0) {
    ThreadState = Facts.Globals.size();
    StringId Name = string("the state of a thread");
    Facts.Globals.push_back(
        {.LinkName = Name, .Name = Name, .Defined = true, .ThreadLocal = true});
    GlobalDecls.push_back(nullptr);
  }
  return ThreadState;
}

Space UnitBuilder::space(const VarDecl *Var) {
  auto [It, New] = Spaces.try_emplace(Var->getCanonicalDecl(), Space::Host);
  // threadIdx, warpSize and their like are declared as device variables too.
  if (New && !(isSystem(Var) && Var->getType().isConstQualified()))
    It->second = memorySpace(Var, PP);
  return It->second;
}

GlobalId UnitBuilder::global(const VarDecl *Var) {
  auto [It, New] =
      Indices.try_emplace(Var->getCanonicalDecl(), Facts.Globals.size());
  GlobalId Id = It->second;
  if (!New)
    return Id;
  const VarDecl *Definition = Var->getDefinition();
  if (!Definition)
    Definition = Var->getMostRecentDecl()->getActingDefinition();
  Var = Definition ? Definition : Var->getMostRecentDecl();

  const Expr *Init = Var->getAnyInitializer();
  const auto *Construction = dyn_cast_or_null<CXXConstructExpr>(Init);
  Global Out;
  Out.LinkName = linkName(Var);
  Out.Name = string(qualifiedName(Var));
  Out.Where = site(Var->getLocation(), 0);
  Out.Lives = space(Var);
  Out.Size = sizeOf(Context, Var->getType());
  if (Var->getType()->isArrayType())
    Out.ElementSize =
        sizeOf(Context, Context.getBaseElementType(Var->getType()));
  Out.Defined = Definition != nullptr;
  Out.HasInitialValue =
      Init && !(Construction && Construction->getNumArgs() == 0 &&
                Construction->getConstructor()->isTrivial());
  Out.Const = Var->getType().isConstant(Context);
  Out.ThreadLocal = Var->getTLSKind() != VarDecl::TLS_None ||
                    Var->hasAttr<OMPThreadPrivateDeclAttr>();
  Out.HoldsPointers = Out.isStandIn() && holdsPointers(Context, Var->getType());
  Facts.Globals.push_back(Out);
  GlobalDecls.push_back(Var);
  return Id;
}

void UnitBuilder::describeClass(const CXXRecordDecl *Whole, Class &Table) {
  SmallVector<Subobject> Parts;
  collectBases(Whole, 0, Parts);
  for (const CXXBaseSpecifier &Base : Whole->vbases())
    collectBases(classOf(Base.getType()), offsetOf(Whole, Base), Parts);

  for (auto [Part, Offset] : Parts) {
    Table.Ancestors.push_back({signatureOf(Part), Offset});
    for (const CXXMethodDecl *Method : Part->methods()) {
      const CXXMethodDecl *By =
          Method->isVirtual() ? Method->getCorrespondingMethodInClass(Whole)
                              : nullptr;
      const auto *Owner = llvm::find_if(Parts, [&](const Subobject &Other) {
        return By && Other.first == By->getParent();
      });
      if (Owner != Parts.end())
        Table.Overrides.push_back(
            {function(Method), function(By), Owner->second});
    }
  }
}

uint32_t UnitBuilder::dynamicClass(const CXXRecordDecl *Record) {
  if (uint32_t Known = Indices.lookup(Record))
    return Known;
  Class Table;
  describeClass(Record, Table);
  Facts.Classes.push_back(std::move(Table));
  return Indices[Record] = Facts.Classes.size() - 1;
}

} // namespace cudatidy::lowering
