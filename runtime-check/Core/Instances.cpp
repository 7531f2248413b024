//===- Instances.cpp - Uses of the wrong copy of a symbol -----------------===//

#include "Core/Instances.h"
#include "Core/Diagnose.h"

namespace cudatidy::rt {

constexpr size_t MaxWrittenInstances = 16;

/// Two files may each have an unrelated static variable of the same name.
static bool mayShareDeclaration(const Instance &A, const Instance &B) {
  return A.Size == B.Size &&
         (A.Initial == 0 || B.Initial == 0 || A.Initial == B.Initial);
}

/// Whether a use of Here, which has its initial value, wants that of Other.
static bool missesValue(const Instance &Here, const Instance &Other, Mode How) {
  if (Other.WroteZeros && Here.ZeroFilled)
    return false;
  // An initialiser may be a default, and a counter may be meant to start from
  // zero. Then only a value that nothing has read is lost.
  if (Other.Write->isKernel())
    return How == Mode::Read && !Other.WasRead;
  return !Other.WasRead || (Here.ZeroFilled && How == Mode::Read);
}

/// Whether both instances mirrored one host variable, and the thread that keeps
/// them has since uploaded a change of that variable to Other alone.
static bool missesUpdate(const Operation &Read, const Instance &Here,
                         const Instance &Other) {
  return Here.Current == Other.Previous &&
         Here.Current.Origin == Other.Current.Origin &&
         Here.Write->time() < Other.Write->time() &&
         Here.Write->ThreadId == Other.Write->ThreadId &&
         Read.ThreadId == Other.Write->ThreadId;
}

void Instances::read(const Operation &Op, const Instance &Here, Mode How,
                     Faults &Found) {
  if (Here.Write && (Here.Current.Origin == 0 || !Op.isKernel()))
    return;
  for (const std::shared_ptr<Instance> &Other : Written[Here.Name]) {
    // A read that waited for its measurement may be judged after later writes.
    if (!mayShareDeclaration(Here, *Other) || Other->Write->time() > Op.time())
      continue;
    if (!Here.Write && missesValue(Here, *Other, How))
      return diagnoseInstance(Found, Op, *Other);
    if (Here.Write && missesUpdate(Op, Here, *Other))
      return diagnoseStaleInstance(Found, Op, Here, *Other);
  }
}

void Instances::access(const OperationRef &Op, const Region &R,
                       const Touch &Use, ContextModel Model, Faults &Found) {
  Instance &Here = *R.Symbol;
  const bool PerThread = Model == ContextModel::PerThread;
  if (Use.How != Mode::Write && Use.How != Mode::Mark) {
    if (PerThread && Here.Write && !Here.Writers.contains(Op->ThreadId))
      diagnoseThreadInstance(Found, *Op, Here);
    else if (reads(Use.How))
      read(*Op, Here, Use.How, Found);
    Here.WasRead = true;
  }
  if (Use.How == Mode::Read)
    return;

  if (!Here.Write) {
    auto &Recent = Written[Here.Name];
    Recent.push_front(R.Symbol);
    if (Recent.size() > MaxWrittenInstances)
      Recent.pop_back();
  }
  Here.WroteZeros = Use.Value == ZeroValue &&
                    (!Here.Write || Here.WroteZeros || Use.Size == Here.Size);
  Here.Write = Op;
  const bool Whole = Use.Value != 0 && Use.Size == Here.Size;
  if (const Instance::Upload Now{Whole ? Use.Origin : 0, Use.Value};
      Now != Here.Current)
    Here.Previous = std::exchange(Here.Current, Now);
  if (PerThread)
    Here.Writers.insert(Op->ThreadId);
}

} // namespace cudatidy::rt
