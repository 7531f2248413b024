//===- Graphs.cpp - Graphs, whose work counts when they are launched ------===//
//
// A graph is read when it is instantiated, whether it was captured or built.
// Its nodes then run one after another in the stream that launches it.
//
//===----------------------------------------------------------------------===//

#include "Cupti/Driver.h"
#include "Cupti/Translate.h"

namespace cudatidy::rt {
namespace {

struct Step {
  /// The node of the outermost graph that it belongs to.
  CUgraphNode Node = nullptr;
  EventKind Kind = EventKind::Launch;
  uint64_t Object = 0;
  std::string_view Name;
  std::vector<Touch> Touches;
};

using Steps = std::vector<Step>;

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
    if (Work.empty())
      All.erase(Handle);
    else
      All[Handle] = std::make_shared<Steps>(std::move(Work));
  }

private:
  std::mutex Guard;
  std::unordered_map<uint64_t, std::shared_ptr<const Steps>> All;
};

} // namespace

static std::vector<CUgraphNode> nodesInOrder(CUgraph Graph) {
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
  std::unordered_map<CUgraphNode, size_t> Waits;
  std::unordered_map<CUgraphNode, std::vector<CUgraphNode>> Successors;
  for (size_t I = 0; I != From.size(); ++I) {
    ++Waits[To[I]];
    Successors[From[I]].push_back(To[I]);
  }
  std::erase_if(Nodes, [&](CUgraphNode Node) { return Waits.contains(Node); });
  for (size_t I = 0; I != Nodes.size(); ++I)
    for (CUgraphNode Next : Successors[Nodes[I]])
      if (--Waits[Next] == 0)
        Nodes.push_back(Next);
  return Nodes;
}

static void readNode(Call &C, CUgraphNode Node, CUgraphNode Outermost,
                     Steps &Work) {
  const auto Add = [&](EventKind Kind, const void *Object = nullptr) -> Step & {
    return Work.emplace_back(Step{Outermost, Kind, addressOf(Object)});
  };
  CUgraphNodeType Type = CU_GRAPH_NODE_TYPE_EMPTY;
  CUevent Marker = nullptr;
  DRIVER(cuGraphNodeGetType)(Node, &Type);
  switch (Type) {
  case CU_GRAPH_NODE_TYPE_KERNEL:
    if (CUDA_KERNEL_NODE_PARAMS P{};
        DRIVER(cuGraphKernelNodeGetParams)(Node, &P) == CUDA_SUCCESS &&
        (!P.ctx || addressOf(P.ctx) == C.Context)) {
      Step &S = Add(EventKind::Launch);
      S.Name = describeLaunch(
          C,
          {P.func ? P.func : reinterpret_cast<CUfunction>(P.kern),
           P.kernelParams, P.extra},
          S.Touches);
    }
    return;
  case CU_GRAPH_NODE_TYPE_MEMCPY:
    if (CUDA_MEMCPY3D P{};
        DRIVER(cuGraphMemcpyNodeGetParams)(Node, &P) == CUDA_SUCCESS)
      Add(EventKind::Copy).Touches = touchesOf(P);
    return;
  case CU_GRAPH_NODE_TYPE_MEMSET:
    if (CUDA_MEMSET_NODE_PARAMS P{};
        DRIVER(cuGraphMemsetNodeGetParams)(Node, &P) == CUDA_SUCCESS)
      Add(EventKind::Set).Touches = {{.Address = P.dst,
                                      .Size = P.width * P.elementSize,
                                      .How = Mode::Write,
                                      .Value = P.value == 0 ? ZeroValue : 0}};
    return;
  case CU_GRAPH_NODE_TYPE_GRAPH:
    if (CUgraph Child = nullptr;
        DRIVER(cuGraphChildGraphNodeGetGraph)(Node, &Child) == CUDA_SUCCESS)
      for (CUgraphNode Inner : nodesInOrder(Child))
        readNode(C, Inner, Outermost, Work);
    return;
  case CU_GRAPH_NODE_TYPE_EVENT_RECORD:
    DRIVER(cuGraphEventRecordNodeGetEvent)(Node, &Marker);
    Add(EventKind::RecordEvent, Marker);
    return;
  case CU_GRAPH_NODE_TYPE_WAIT_EVENT:
    DRIVER(cuGraphEventWaitNodeGetEvent)(Node, &Marker);
    Add(EventKind::WaitEvent, Marker);
    return;
  case CU_GRAPH_NODE_TYPE_HOST:
  case CU_GRAPH_NODE_TYPE_EXT_SEMAS_SIGNAL:
    Add(EventKind::SignalHost);
    return;
  case CU_GRAPH_NODE_TYPE_EXT_SEMAS_WAIT:
  case CU_GRAPH_NODE_TYPE_BATCH_MEM_OP:
    Add(EventKind::WaitUnseen);
    return;
  default:
    return;
  }
}

static void readGraph(Call &C, uint64_t Executable, uint64_t Graph) {
  Steps Work;
  for (CUgraphNode Node : nodesInOrder(pointerTo<CUgraph_st>(Graph)))
    readNode(C, Node, Node, Work);
  Graphs::get().set(Executable, std::move(Work));
}

void onInstantiateGraph(Call &C) {
  readGraph(C, *pointerTo<uint64_t>(C.argument(0U)), C.argument(1U));
}

void onUpdateGraph(Call &C) { readGraph(C, C.argument(0U), C.argument(1U)); }

/// What a changed node does cannot be read back, so it counts as touching
/// nothing, and as ordering all that it might.
void onChangeGraphNode(Call &C) {
  Steps Work = *Graphs::get().find(C.argument(0U));
  for (Step &S : Work) {
    if (addressOf(S.Node) != C.argument(1U))
      continue;
    S.Touches.clear();
    if (S.Kind == EventKind::RecordEvent)
      S.Kind = EventKind::SignalHost;
    else if (S.Kind == EventKind::WaitEvent)
      S.Kind = EventKind::WaitUnseen;
  }
  Graphs::get().set(C.argument(0U), std::move(Work));
}

void onDestroyGraph(Call &C) { Graphs::get().set(C.argument(0U), {}); }

void onLaunchGraph(Call &C) {
  Event E = C.event(EventKind::Launch);
  if (C.isCapturing(E.Stream))
    return;
  E.Flags = Flag::InGraph;
  E.Site = C.site();
  const std::shared_ptr<const Steps> Work = Graphs::get().find(C.argument(0U));
  for (const Step &S : *Work) {
    E.Kind = S.Kind;
    E.Object = S.Object;
    E.Name = S.Name;
    E.Touches = S.Touches;
    C.emit(E);
  }
}

} // namespace cudatidy::rt
