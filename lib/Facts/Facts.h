//===- Facts.h - What the analysis knows of one file ------------*- C++ -*-===//

#ifndef CUDATIDY_FACTS_FACTS_H
#define CUDATIDY_FACTS_FACTS_H

#include "Facts/Code.h"
#include "Facts/DeviceCode.h"
#include "Report/Location.h"
#include "Report/Rule.h"
#include <span>
#include <string>
#include <vector>

namespace cudatidy::facts {

/// Index 0 of each of a unit's tables is an empty entry that means "none".
using StringId = uint32_t;
using SiteId = uint32_t;
using FunctionId = uint32_t;
using GlobalId = uint32_t;

struct Site {
  StringId File = 0;
  uint32_t Line = 0;
  uint32_t Column = 0;
  FunctionId Function = 0;
  /// Where the code is spelled, if that is in the body of a project's macro.
  SiteId InMacro = 0;
};

/// A pointer to data that a kernel or a library function is given.
struct PointerParam {
  uint32_t Param = 0;
  /// Where the pointer lies, if the parameter is a struct.
  uint32_t Offset = 0;
  /// The data holds further pointers.
  bool LeadsToPointers = false;
  /// It is named like `d_out` or `result`. A template's types do not tell.
  bool IsResult = false;
};

/// A struct or class that a function is given, or hands out.
struct ObjectParam {
  static constexpr uint32_t Result = UINT32_MAX;
  /// The Type of a copy, a container and the like, and that of a stream.
  static constexpr uint32_t Transient = 0, Stream = 2;

  uint32_t Param = 0;
  /// One of those, or else an odd hash of its name.
  uint32_t Type = Transient;
  /// The function gives its address: as the result, or through a `T **`.
  bool IsMade = false;

  /// Whether the library may keep its state there.
  bool mayHoldState() const { return Type % 2 != 0; }
};

/// What a model says of a function. A set of these is their bitwise or.
enum ModelTrait : uint16_t {
  /// A model covers it. Beyond what the other traits say, and the instructions
  /// that follow each call, it does nothing to threads or devices. It may still
  /// write through its WritableParams.
  HasModel = 1,
  MayWaitForThreads = 2,
  MayWaitForDevice = 4,
  MaySelectDevice = 8,
  MayEnablePeer = 16,
  /// What it returns and writes is for the program's user to choose.
  GivesInput = 32,
  /// It keeps the functions that it is given, for this thread to call later.
  CallsOnThisThread = 64,
  /// It is the event loop that calls those.
  RunsEventLoop = 128,
  /// It copies from or to the device memory that it is given, in no stream.
  Transfers = 256,
};

struct Function {
  /// The name that links it to other units, or none if it is private to this.
  StringId LinkName = 0;
  /// The qualified name, without template arguments.
  StringId Name = 0;
  SiteId Where = 0;
  /// For a method, the class with its template arguments.
  StringId Class = 0;
  /// Counts `this`.
  uint32_t NumParams = 0;
  /// Bit N tells that it may write through parameter N.
  uint64_t WritableParams = 0;
  /// A hash of its type, by which calls through pointers find it. 0 if the unit
  /// casts its address to another type.
  uint32_t Signature = 0;
  /// Only for kernels, and the functions of CUDA's libraries.
  std::vector<PointerParam> PointerParams;
  /// For the latter, bit N tells that parameter N is a `cudaStream_t`.
  uint64_t StreamParams = 0;
  /// Only for the project's definitions. The `this` of a constructor also has
  /// an entry for each base at its start, after its own.
  std::vector<ObjectParam> Objects;

  /// A set of ModelTraits, which is empty if it has no model.
  uint16_t Model = 0;
  /// Declared in a system header.
  bool System = false;
  /// Only host code calls it, so it is checked even where nothing does.
  bool HostOnly = false;
  /// Other files may call it.
  bool Exported = false;
  bool Constructor = false;
  bool Destructor = false;
  /// It takes only text and floating-point numbers, as a logger does.
  bool OnlyReports = false;
  /// It returns an enumeration, as CUDA and its libraries do for errors.
  bool ReturnsStatus = false;
  /// A test framework's runner calls it.
  bool IsTest = false;
  /// Some of its code nests too deeply, and was left out.
  bool Truncated = false;

  /// The host side. Empty if the unit has no definition.
  std::vector<Instr> Code;
  std::vector<Reg> Operands;

  /// The device side.
  bool HasDeviceBody = false;
  bool IsKernel = false;
  std::vector<DeviceUse> Uses;
  std::vector<DeviceCall> DeviceCalls;

  std::span<const Reg> operands(const Instr &I) const {
    return std::span(Operands).subspan(I.FirstOperand, I.NumOperands);
  }
};

enum class Space : uint8_t { Host, Device, Constant, Managed, Texture };

struct Global {
  StringId LinkName = 0;
  StringId Name = 0;
  SiteId Where = 0;
  Space Lives = Space::Host;
  /// 0 if unknown.
  int64_t Size = 0;
  /// That of its innermost elements if it is an array, and else 0.
  int64_t ElementSize = 0;
  /// A function that takes the variable's address and initialises it.
  FunctionId Initialiser = 0;
  bool Defined = false;
  bool HasInitialValue = false;
  bool Const = false;
  bool ThreadLocal = false;
  /// For a symbol: it is a pointer to data, or holds one.
  bool HoldsPointers = false;

  /// Whether the host's variable is only a stand-in for the device's.
  bool isStandIn() const {
    return Lives == Space::Device || Lives == Space::Constant;
  }
};

struct Override {
  FunctionId Method = 0;
  FunctionId By = 0;
  /// Where the overrider's class lies in the whole object.
  int64_t Offset = 0;
};

/// A class that an object is, or is derived from.
struct Ancestor {
  /// A hash of its type.
  uint32_t Signature = 0;
  int64_t Offset = 0;
};

struct Class {
  std::vector<Override> Overrides;
  std::vector<Ancestor> Ancestors;
};

/// What a message or a fix needs to know of the way that a call is written.
struct CallText {
  std::vector<StringId> Arguments;
  /// The symbol argument's type is that of a string.
  bool SymbolIsString = false;
  /// The offset argument's type is cudaMemcpyKind.
  bool OffsetIsDirection = false;
  /// What the way in which a symbol copy's count is written tells of it.
  enum Miscount : uint8_t {
    None,
    /// `cudaMemcpyToSymbol(table, p, sizeof(p))`.
    SizeOfPointer,
    /// `cudaMemcpyToSymbol(table, v.data(), v.size())`.
    NumberOfElements,
    /// A name or a literal, with no sizeof or factor in it or in its
    /// initialiser.
    NoUnit,
    /// `sizeof(bool)`.
    InBytes,
  };
  Miscount Count = None;
  /// In this file, stream 0 is the thread's own.
  bool PerThreadStream = false;

  /// The edits that mend the call, should it break the rule.
  struct Cure {
    Rule For = Rule::SymbolAddress;
    std::vector<Edit> Edits;
  };
  std::vector<Cure> Cures;
};

/// The facts of one translation unit. They refer to nothing of Clang's.
struct Unit {
  /// The main file's absolute path.
  std::string Path;
  /// The build target that the unit belongs to, or empty if that is unknown.
  /// It decides between like-named definitions of different programs.
  std::string Target;
  bool IsCuda = false;
  /// Built with -rdc=true, so that symbols link between units.
  bool Relocatable = false;
  /// Clang left out code that it could not parse.
  bool HasErrors = false;

  std::vector<std::string> Strings{1};
  std::vector<Site> Sites{1};
  std::vector<Function> Functions{1};
  std::vector<Global> Globals{1};
  std::vector<Class> Classes{1};
  std::vector<CallText> Calls{1};
};

} // namespace cudatidy::facts

#endif // CUDATIDY_FACTS_FACTS_H
