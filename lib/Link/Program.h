//===- Program.h - The linked facts of all units ----------------*- C++ -*-===//

#ifndef CUDATIDY_LINK_PROGRAM_H
#define CUDATIDY_LINK_PROGRAM_H

#include "CudaModel/Api.h"
#include "Facts/Facts.h"
#include "Link/Place.h"
#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/SmallVector.h"
#include "llvm/ADT/StringRef.h"
#include <deque>
#include <ranges>

namespace cudatidy::analysis {

struct Routine;
struct Variable;

/// A unit, with each of its references bound to a definition where one exists.
struct Module {
  const facts::Unit &Facts;
  Place FirstPlace = 0;
  unsigned FirstRoutine = 0;
  std::vector<Routine *> Functions;
  std::vector<Variable *> Globals;
  Routine *Main = nullptr;

  Place place(facts::SiteId Site) const {
    return Site == 0 ? 0 : FirstPlace + Site;
  }
  llvm::StringRef string(facts::StringId Id) const { return Facts.Strings[Id]; }
};

/// The bitwise or of some Effects.
using EffectSet = uint32_t;

/// What running a function may involve.
enum Effect : EffectSet {
  NamesSymbol = 1 << 0,
  CallsCuda = 1 << 1,
  Uploads = 1 << 2,
  ChangesDevice = 1 << 3,
  WaitsForDevice = 1 << 4,
  UsesStreams = 1 << 5,
  EnablesPeer = 1 << 6,
  StartsThreads = 1 << 7,
  OrdersThreads = 1 << 8,
  CallsIndirectly = 1 << 9,
  /// It may write a symbol whose address it has been given.
  WritesByAddress = 1 << 10,
  /// It may reset a device or destroy a context.
  EndsContext = 1 << 11,
  Allocates = 1 << 12,
  Frees = 1 << 13,
  /// Beyond what OrdersThreads says, it may block until another thread has done
  /// something. One that only takes and releases locks does not.
  WaitsForThreads = 1 << 14,
  PinsHostMemory = 1 << 15,
  /// It may leave something behind in the current context, as a free, a wait
  /// or a query does not.
  FillsContext = 1 << 16,
  /// It names a variable or a texture, and not just a kernel.
  NamesVariable = 1 << 17,
  /// What a project's function that is out of sight is taken to do.
  Anything = Uploads | ChangesDevice | WaitsForDevice | EnablesPeer |
             OrdersThreads | WaitsForThreads,
  /// Without one of these, no thread or device rule can fire.
  Interleaves = StartsThreads | ChangesDevice | UsesStreams,
};

/// Memory outside a function, as `param->a->b` or `global.c` names it.
struct AccessPath {
  /// The root: a global's address, or else the value of a parameter.
  const Variable *Global = nullptr;
  uint16_t Param = 0;
  /// The offsets at which further pointers are loaded.
  uint8_t Depth = 0;
  std::array<int32_t, 2> Through{};
  /// All of these bytes are meant, and not just some part that an index picks.
  bool Exact = true;
  int32_t Offset = 0;
  /// 0 reaches to the end of the object.
  int32_t Size = 0;

  bool operator==(const AccessPath &) const = default;
};

/// An access by a kernel or by a function that it calls, in terms of the
/// kernel's arguments.
struct KernelUse {
  facts::DeviceUse Use;
  /// Set if the address starts from a symbol.
  Variable *Root = nullptr;
  Place Where = 0;

  /// The symbol whose own bytes it touches, if any.
  const Variable *symbol() const {
    return Use.Address.Base.Loads.empty() ? Root : nullptr;
  }
};

/// The order of a function's work on the device, its choices of device and its
/// resets. Summary/Hazards.cpp has the sets.
struct Conduct {
  /// The deeds on any path, and on those that return.
  uint8_t Does = 0, Leaves = 0;
  /// Those of the code that it registers to run later.
  uint8_t AtExit = 0;
  /// The Hazards that it gives any program.
  uint8_t Causes = 0;
};

/// A launch, copy, free or library call, as far as its own code tells. These
/// are what coverage is counted in.
struct UseSite {
  Place Where = 0;
  /// It is a launch or a library call, which needs its memory's device.
  bool RunsKernel = false;
  bool NamesSymbol = false;
  /// It can return while the device still uses the host's memory.
  bool IsQueued = false;
  bool OnLegacyStream = false;
};

struct Routine {
  const facts::Function &Facts;
  const Module &Owner;
  unsigned Index = 0;
  llvm::StringRef Name;
  api::Match Api;
  /// The first of the units' copies of an inline function or template.
  Routine *Original = nullptr;
  /// From the original on, this links all of them.
  Routine *NextCopy = nullptr;
  /// For a virtual method, those that override it in any class.
  llvm::SmallVector<Routine *, 0> Overriders;

  /// For an overrider, one class that has it: a unit, and an index into that
  /// unit's Classes.
  std::pair<const Module *, uint32_t> OfClass;
  /// Those that it calls or takes the address of.
  llvm::SmallVector<Routine *, 0> Callees;
  llvm::SmallVector<Routine *, 0> Callers;
  /// What it and its callees may write, and what its result may point to.
  llvm::SmallVector<AccessPath, 0> Footprint;
  std::optional<AccessPath> Returns;
  std::optional<analysis::Conduct> Conduct;
  /// Those in its own code.
  llvm::SmallVector<UseSite, 0> Uses;
  /// Its definitions, if several units have one and none is the nearest.
  llvm::SmallVector<Routine *, 0> Namesakes;
  EffectSet OwnEffects = 0;
  /// With those of its callees.
  EffectSet Effects = 0;
  /// The effects of what it and its callees may call through a pointer.
  EffectSet PointerEffects = 0;
  /// It is a library's, and knows nothing of the project's state.
  bool Foreign = false;
  /// It is the CUDA runtime's or the driver's, and not just named like one.
  bool OfToolkit = false;
  /// Several units define it inline, and the linker will keep one copy.
  bool Repeated = false;
  bool AddressTaken = false;
  /// Its address, or a closure that calls it, is put into memory.
  bool IsStored = false;
  /// It or a callee reads the command line, the environment or a file.
  bool ReadsInput = false;
  bool NeverReturns = false;
  /// It or a callee allocates device memory or launches a kernel.
  bool Works = false;
  /// It overrides a virtual method that other files can call.
  bool OverridesExported = false;
  /// It overrides a library's virtual method.
  bool OverridesForeign = false;
  /// For a kernel, or a functor that a library launches.
  std::vector<KernelUse> KernelUses;

  bool hasCode() const { return !Facts.Code.empty() && !Api; }
  /// Whether it has several definitions, all of which only compute.
  bool isInert() const {
    return !Namesakes.empty() && llvm::all_of(Namesakes, [](const Routine *R) {
      return (R->Effects | R->PointerEffects) == 0;
    });
  }
  bool isLambda() const { return Name == "lambda"; }
  Place where() const { return Owner.place(Facts.Where); }
};

/// A host global, or one instance of a symbol as the linker sees it.
struct Variable {
  const facts::Global &Facts;
  const Module &Owner;
  llvm::StringRef Name;
  /// The functions that may change it or, for a symbol, that name it.
  llvm::SmallVector<const Routine *, 1> Users;
  /// The host copies a symbol to or from its own stand-in, which so serves as
  /// an ordinary buffer.
  bool IsOwnBuffer = false;
  /// Something other than a copy that names the symbol may write it.
  bool Escapes = false;
  bool WrittenByDevice = false;
  /// Device code names it, or a function that takes a symbol is given it.
  bool ReachesDevice = false;
  /// It is a flag or an int whose address another global's initialiser hands
  /// out, as gflags' `DEFINE_int32` does.
  bool IsOption = false;
  /// It is one word, and some function stores a value there that is no literal.
  bool IsAssigned = false;

  bool isSymbol() const { return Facts.Lives != facts::Space::Host; }
  Place where() const { return Owner.place(Facts.Where); }
};

/// What a call through a pointer is known by.
struct CallShape {
  /// See facts::Function::Signature.
  uint32_t Signature = 0;
  uint32_t Arguments = 0;
};

/// Filled in by link() and then summarise().
class Program {
public:
  std::deque<Module> Modules;
  std::deque<Routine> Routines;
  std::deque<Variable> Variables;
  /// The globals whose initialisers use CUDA or threads.
  llvm::DenseSet<const Variable *> ActiveGlobals;
  /// The effects of all code together.
  EffectSet Effects = 0;
  bool HasMain = false;
  /// No code of the project is missing, and nothing calls it but a main.
  bool IsClosed = false;
  /// It finds functions by name, which may be the driver's.
  bool LoadsCode = false;
  /// What calls through pointers can reach.
  struct Pointees {
    EffectSet Effects = 0;
    /// Closures are not listed.
    llvm::SmallSetVector<const Routine *, 1> Functions;
  };
  llvm::DenseMap<uint32_t, Pointees> BySignature;
  /// The effects of all pointees by their number of parameters, and those of
  /// the ones whose signature is unknown.
  llvm::DenseMap<uint32_t, EffectSet> ByArity, Untyped;
  /// The key of closures, whose parameters are not recorded.
  static constexpr uint32_t AnyArity = UINT16_MAX + 1;

  /// What a call through an unknown pointer may do; and the same if it leads to
  /// code that is in sight.
  EffectSet effectsOfPointer(CallShape Call) const;
  EffectSet effectsOfPointees(CallShape Call) const;
  Location locate(Place Where) const;
  /// Where the code at a place is spelled, if in a macro's body.
  Place macroBody(Place Where) const;
  const Routine *routineAt(Place Where) const;
  /// The functions that the roots may run, themselves first.
  std::vector<const Routine *>
  reachableFrom(llvm::ArrayRef<const Routine *> Roots) const;
  /// The roots, and of the others those that use CUDA.
  std::vector<const Routine *>
  cudaCodeFrom(llvm::ArrayRef<const Routine *> Roots) const;
  /// Call this once each routine has its callees and its effects.
  void indexCallees();

  /// Those that the unit itself declares or defines.
  auto routinesOf(const Module &Unit) {
    return std::views::counted(Routines.begin() + Unit.FirstRoutine,
                               std::ssize(Unit.Functions));
  }
  auto routinesOf(const Module &Unit) const {
    return std::views::counted(Routines.begin() + Unit.FirstRoutine,
                               std::ssize(Unit.Functions));
  }

private:
  /// The callees of each routine again, as indices. A search then need not
  /// touch the routines, which are large.
  struct CalleeIndex {
    std::vector<unsigned> All, First{0};
  };

  const Module &moduleAt(Place Where) const;
  std::vector<const Routine *>
  search(const CalleeIndex &Callees,
         llvm::ArrayRef<const Routine *> Roots) const;

  CalleeIndex AnyCallees, CudaCallees;
};

} // namespace cudatidy::analysis

#endif // CUDATIDY_LINK_PROGRAM_H
