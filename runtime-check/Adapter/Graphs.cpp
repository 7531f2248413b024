//===- Graphs.cpp - Graphs, whose work counts when they are launched ------===//
//
// A graph is read when it is instantiated, whether it was captured or built.
//
//===----------------------------------------------------------------------===//

#include "Adapter/Driver.h"
#include "Adapter/Recorder.h"
#include "Adapter/Translate.h"
#include "Core/Branches.h"

namespace cudatidy::rt {
namespace {

struct Step {
  /// The node of the outermost graph that it belongs to.
  CUgraphNode Node = nullptr;
  /// Nothing for a node that only orders others.
  std::optional<EventKind> Kind;
  uint64_t Object = 0;
  std::vector<Touch> Touches;

  // For a kernel.
  std::shared_ptr<Kernel> Code;
  CUgraphNode OwnNode = nullptr;
  uint64_t Key = 0;
  uint64_t Threads = 0;
};

struct Steps {
  /// By their indices in Order.
  std::vector<Step> All;
  Branches Order;
  /// Those touches of its copies that may be of pageable memory.
  std::vector<Touch> Pageable;
  /// An address that it writes and the host may poll, or zero.
  uint64_t Polled = 0;
};

struct Dependencies {
  /// In topological order.
  std::vector<CUgraphNode> Nodes;
  std::unordered_map<CUgraphNode, std::vector<CUgraphNode>> Predecessors;
};

class Graphs {
public:
  static Graphs &get() {
    static Graphs &Instance = *new Graphs;
    return Instance;
  }

  std::shared_ptr<const Steps> find(uint64_t Handle) {
    const std::scoped_lock Lock(Guard);
    const auto It = All.find(Handle);
    return It == All.end() ? std::make_shared<Steps>() : It->second;
  }

  void set(uint64_t Handle, Steps Work) {
    const std::scoped_lock Lock(Guard);
    if (Work.All.empty())
      All.erase(Handle);
    else
      All[Handle] = std::make_shared<Steps>(std::move(Work));
  }

private:
  std::mutex Guard;
  std::unordered_map<uint64_t, std::shared_ptr<const Steps>> All;
};

} // namespace

static Dependencies readDependencies(CUgraph Graph) {
  size_t Count = 0;
  DRIVER(cuGraphGetNodes)(Graph, nullptr, &Count);
  std::vector<CUgraphNode> Nodes(Count);
  if (Count == 0 ||
      DRIVER(cuGraphGetNodes)(Graph, Nodes.data(), &Count) != CUDA_SUCCESS)
    return {};

  // CUDA 13 gave the plain name to this version.
  static const auto GetEdges =
      findInDriver(decltype (&cuGraphGetEdges_v2)(), "cuGraphGetEdges_v2");
  Count = 0;
  GetEdges(Graph, nullptr, nullptr, nullptr, &Count);
  std::vector<CUgraphNode> From(Count);
  std::vector<CUgraphNode> To(Count);
  std::vector<CUgraphEdgeData> Data(Count);
  if (Count != 0 && GetEdges(Graph, From.data(), To.data(), Data.data(),
                             &Count) != CUDA_SUCCESS)
    return {};
  Dependencies Found;
  std::unordered_map<CUgraphNode, size_t> Waits;
  std::unordered_map<CUgraphNode, std::vector<CUgraphNode>> Successors;
  for (size_t I = 0; I != From.size(); ++I) {
    ++Waits[To[I]];
    Found.Predecessors[To[I]].push_back(From[I]);
    Successors[From[I]].push_back(To[I]);
  }
  std::erase_if(Nodes, [&](CUgraphNode Node) { return Waits.contains(Node); });
  for (size_t I = 0; I != Nodes.size(); ++I)
    for (CUgraphNode Next : Successors[Nodes[I]])
      if (--Waits[Next] == 0)
        Nodes.push_back(Next);
  Found.Nodes = std::move(Nodes);
  return Found;
}

static CUgraphNodeType typeOf(CUgraphNode Node) {
  CUgraphNodeType Type = CU_GRAPH_NODE_TYPE_EMPTY;
  DRIVER(cuGraphNodeGetType)(Node, &Type);
  return Type;
}

static CUgraph childOf(CUgraphNode Node) {
  CUgraph Child = nullptr;
  if (typeOf(Node) == CU_GRAPH_NODE_TYPE_GRAPH)
    DRIVER(cuGraphChildGraphNodeGetGraph)(Node, &Child);
  return Child;
}

/// Its Function is null unless the node is a kernel of the current context.
static Launch launchOf(const Call &C, CUgraphNode Node) {
  CUDA_KERNEL_NODE_PARAMS P{};
  if (typeOf(Node) != CU_GRAPH_NODE_TYPE_KERNEL ||
      DRIVER(cuGraphKernelNodeGetParams)(Node, &P) != CUDA_SUCCESS ||
      (P.ctx && addressOf(P.ctx) != C.Context))
    return {};
  return {P.func ? P.func : reinterpret_cast<CUfunction>(P.kern),
          P.kernelParams,
          P.extra,
          {P.gridDimX, P.gridDimY, P.gridDimZ, P.blockDimX, P.blockDimY,
           P.blockDimZ}};
}

static Step readNode(Call &C, CUgraphNode Node) {
  CUevent Marker = nullptr;
  switch (typeOf(Node)) {
  case CU_GRAPH_NODE_TYPE_KERNEL: {
    const Launch L = launchOf(C, Node);
    Kernel *K = DeviceCode::get().findKernel(C, L.Function);
    if (!K)
      return {};
    const std::string_view Arguments = L.gather(C, *K);
    Step S{.Kind = EventKind::Launch,
           .Code = K->shared_from_this(),
           .OwnNode = Node,
           .Key = L.key(Arguments),
           .Threads = L.threads()};
    describeLaunch(C, *K, Arguments, S.Touches);
    return S;
  }
  case CU_GRAPH_NODE_TYPE_MEMCPY:
    if (CUDA_MEMCPY3D P{};
        DRIVER(cuGraphMemcpyNodeGetParams)(Node, &P) == CUDA_SUCCESS)
      return {.Kind = EventKind::Copy, .Touches = touchesOf(P)};
    return {};
  case CU_GRAPH_NODE_TYPE_MEMSET:
    if (CUDA_MEMSET_NODE_PARAMS P{};
        DRIVER(cuGraphMemsetNodeGetParams)(Node, &P) == CUDA_SUCCESS)
      return {.Kind = EventKind::Set,
              .Touches = {{.Address = P.dst,
                           .Size = P.width * P.elementSize,
                           .How = Mode::Write,
                           .Value = P.value == 0 ? ZeroValue : 0}}};
    return {};
  case CU_GRAPH_NODE_TYPE_EVENT_RECORD:
    DRIVER(cuGraphEventRecordNodeGetEvent)(Node, &Marker);
    return {.Kind = EventKind::RecordEvent, .Object = addressOf(Marker)};
  case CU_GRAPH_NODE_TYPE_WAIT_EVENT:
    DRIVER(cuGraphEventWaitNodeGetEvent)(Node, &Marker);
    return {.Kind = EventKind::WaitEvent, .Object = addressOf(Marker)};
  case CU_GRAPH_NODE_TYPE_HOST:
  case CU_GRAPH_NODE_TYPE_EXT_SEMAS_SIGNAL:
    return {.Kind = EventKind::SignalHost};
  case CU_GRAPH_NODE_TYPE_EXT_SEMAS_WAIT:
  case CU_GRAPH_NODE_TYPE_BATCH_MEM_OP:
    return {.Kind = EventKind::WaitUnseen};
  case CU_GRAPH_NODE_TYPE_CONDITIONAL:
    C.P.Out.notice("the bodies of a graph's conditional nodes are not checked");
    return {};
  default:
    return {};
  }
}

/// Adds a graph's nodes, whose roots follow the steps Before. A child graph's
/// nodes come just before its own node. Returns the steps of all the nodes.
static std::vector<size_t> readNodes(Call &C, CUgraph Graph,
                                     CUgraphNode Outermost,
                                     const std::vector<size_t> &Before,
                                     Steps &Work) {
  Dependencies Edges = readDependencies(Graph);
  std::unordered_map<CUgraphNode, size_t> StepOf;
  std::vector<size_t> Added;
  for (CUgraphNode Node : Edges.Nodes) {
    std::vector<size_t> After;
    for (CUgraphNode Earlier : Edges.Predecessors[Node])
      After.push_back(StepOf[Earlier]);
    if (After.empty())
      After = Before;
    CUgraphNode Owner = Outermost ? Outermost : Node;
    if (CUgraph Child = childOf(Node))
      if (auto Inner = readNodes(C, Child, Owner, After, Work); !Inner.empty())
        After = std::move(Inner);
    Work.All.emplace_back(readNode(C, Node)).Node = Owner;
    Added.push_back(StepOf[Node] = Work.Order.add(After));
  }
  return Added;
}

static void patchKernels(Call &C, Recorder &R, CUgraph Graph) {
  for (CUgraphNode Node : readDependencies(Graph).Nodes) {
    if (CUgraph Child = childOf(Node))
      patchKernels(C, R, Child);
    else if (const Kernel *K =
                 DeviceCode::get().findKernel(C, launchOf(C, Node).Function))
      R.prepareForGraph(C, *K);
  }
}

void beforeReadingGraph(Call &C) {
  if (Recorder *R = Recorder::get(); R && C.argument(1U) != 0)
    patchKernels(C, *R, pointerTo<CUgraph_st>(C.argument(1U)));
}

static void readGraph(Call &C, uint64_t Executable, uint64_t Graph) {
  Steps Work;
  readNodes(C, pointerTo<CUgraph_st>(Graph), nullptr, {}, Work);
  Work.Order.create(Executable, C.Context, [&](const Event &E) { C.emit(E); });
  for (const Step &S : Work.All) {
    if (S.Kind == EventKind::Copy)
      std::ranges::copy(watchPageable(C, S.Touches),
                        std::back_inserter(Work.Pageable));
    for (const Touch &Use : S.Touches)
      if (!S.Code && mayBePolled(C, Use))
        Work.Polled = Use.Address;
  }
  Event Created = C.event(EventKind::CreateGraph, Executable);
  Created.Site = C.site();
  Created.Touches = Work.Pageable;
  C.emit(Created);
  Graphs::get().set(Executable, std::move(Work));
}

void onInstantiateGraph(Call &C) {
  readGraph(C, *pointerTo<uint64_t>(C.argument(0U)), C.argument(1U));
}

void onUpdateGraph(Call &C) { readGraph(C, C.argument(0U), C.argument(1U)); }

/// What a changed node does cannot be read back, so it counts as touching
/// nothing, and as ordering all that it might.
void onChangeGraphNode(Call &C) {
  C.emit({EventKind::EditGraph, C.argument(0U)});
  Steps Work = *Graphs::get().find(C.argument(0U));
  Work.Pageable.clear();
  for (Step &S : Work.All) {
    if (addressOf(S.Node) != C.argument(1U))
      continue;
    if (!std::exchange(S.Touches, {}).empty())
      C.P.Out.notice("a graph's nodes that are changed after instantiation are "
                     "checked only as far as they are measured, which leaves "
                     "out copies, memsets and __constant__ variables");
    if (S.Kind == EventKind::RecordEvent)
      S.Kind = EventKind::SignalHost;
    else if (S.Kind == EventKind::WaitEvent)
      S.Kind = EventKind::WaitUnseen;
    // A kernel can still be measured, but its earlier launches no longer tell.
    ++S.Key;
  }
  Graphs::get().set(C.argument(0U), std::move(Work));
}

void onDestroyGraph(Call &C) {
  Graphs::get()
      .find(C.argument(0U))
      ->Order.destroy(C.argument(0U), [&](const Event &E) { C.emit(E); });
  C.emit({EventKind::DestroyGraph, C.argument(0U)});
  Graphs::get().set(C.argument(0U), {});
}

void beforeLaunchGraph(Call &C) {
  Recorder *R = Recorder::get();
  const uint64_t Stream = C.stream();
  if (!R || C.isCapturing(Stream))
    return;
  const std::shared_ptr<const Steps> Work = Graphs::get().find(C.argument(0U));
  for (const Step &S : Work->All)
    if (S.Code)
      R->plan(C, *S.Code, S.OwnNode, S.Key, S.Threads, Stream);
  R->beginLaunch(C, Work->Order.isChain());
}

void onLaunchGraph(Call &C) {
  Recorder *R = Recorder::get();
  std::span<const Planned> Plans =
      R ? R->endLaunch(C) : std::span<const Planned>();
  Event Launch = C.event(EventKind::Launch);
  if (C.failed() || C.isCapturing(Launch.Stream))
    return;
  Launch.Flags = Flag::InGraph;
  Launch.Site = C.site();
  const std::shared_ptr<const Steps> Work = Graphs::get().find(C.argument(0U));
  if (!Work->Pageable.empty())
    checkReplay(C, C.argument(0U), Work->Pageable);
  const auto Run = [&](size_t Index, uint64_t Stream) {
    const Step &S = Work->All[Index];
    if (!S.Kind)
      return;
    Event E = Launch;
    E.Kind = *S.Kind;
    E.Stream = Stream;
    E.Object = S.Object;
    if (S.Code) {
      launchStateOf(C.T).Touches = S.Touches;
      emitLaunch(C, E, *S.Code, Plans.empty() ? nullptr : Plans.data());
      Plans = Plans.subspan(Plans.empty() ? 0 : 1);
      return;
    }
    E.Touches = S.Touches;
    C.emit(E);
  };
  Work->Order.launch(
      C.argument(0U), Launch, [&](const Event &E) { C.emit(E); }, Run);
  if (Work->Polled != 0)
    watchSignal(C, Launch.Stream, Work->Polled);
}

} // namespace cudatidy::rt
