//===- Trace.cpp - Events in a file ---------------------------------------===//

#include "Core/Trace.h"
#include "Core/Json.h"

namespace cudatidy::rt {

/// Version 2 added the events from Measure on, and a touch's From and Origin.
constexpr int TraceVersion = 2;

/// In the order of EventKind.
constexpr auto KindNames =
    std::to_array<std::string_view>({"thread-start",
                                     "thread-end",
                                     "lock",
                                     "unlock",
                                     "notify",
                                     "release",
                                     "acquire",
                                     "forget",
                                     "publish",
                                     "sleep",
                                     "create-context",
                                     "destroy-context",
                                     "enable-peer",
                                     "disable-peer",
                                     "share-pool",
                                     "create-stream",
                                     "destroy-stream",
                                     "sync-stream",
                                     "sync-context",
                                     "record-event",
                                     "wait-event",
                                     "sync-event",
                                     "destroy-event",
                                     "signal-host",
                                     "wait-unseen",
                                     "allocate",
                                     "free",
                                     "declare-symbol",
                                     "embed-stand-in",
                                     "copy",
                                     "set",
                                     "launch",
                                     "use-stand-in",
                                     "call-with-symbol",
                                     "measure",
                                     "create-event",
                                     "create-graph",
                                     "destroy-graph",
                                     "use-handle",
                                     "refuse-handles",
                                     "change-host-memory",
                                     "lend-host-memory",
                                     "end-host-memory",
                                     "edit-graph",
                                     "replay-graph",
                                     "crash-on-host",
                                     "refuse-pageable",
                                     "abort-after-teardown",
                                     "reach-event"});
static_assert(KindNames.size() ==
              static_cast<size_t>(EventKind::ReachEvent) + 1);

/// Applies Visit to the name and the member of each plain field.
template <class Visitor> static void forEachField(Visitor Visit) {
  Visit("object", &Event::Object);
  Visit("size", &Event::Size);
  Visit("flags", &Event::Flags);
  Visit("site", &Event::Site);
  Visit("context", &Event::Context);
  Visit("stream", &Event::Stream);
  Visit("began", &Event::Began);
  Visit("initial", &Event::Initial);
}

std::string traceHeader() {
  return jsonLine({{"cuda-tidy-trace", TraceVersion}});
}

std::string traceSite(SiteId Site, const std::vector<Frame> &Stack) {
  return jsonLine({{"site", Site}, {"stack", Stack}});
}

std::string traceEvent(uint32_t ThreadId, const Event &E) {
  Json Line = {{"thread", ThreadId},
               {"event", KindNames[static_cast<size_t>(E.Kind)]}};
  forEachField([&](const char *Name, auto Field) {
    if (E.*Field != Event{}.*Field)
      Line[Name] = E.*Field;
  });
  if (!E.Name.empty())
    Line["name"] = E.Name;
  for (const Touch &T : E.Touches)
    Line["touches"].push_back({T.Address, T.Size, T.How, T.Vague, T.Chased,
                               T.Key, T.Value, T.Skip, T.From, T.Origin});
  if (const SymbolCall &C = E.Call; C.Callee)
    Line["call"] = {C.Callee->Name, C.Argument, C.Way,
                    C.Bytes,        C.Offset,   C.Granule};
  return jsonLine(Line);
}

template <class Enum> static Enum readEnum(const Json &Number, Enum Last) {
  if (Number.get<uint64_t>() > static_cast<uint64_t>(Last))
    throw std::runtime_error("no enumerator has the value " + Number.dump());
  return Number.get<Enum>();
}

static std::vector<Fault> replayEvent(const Json &Line, Checker &Core,
                                      Thread &T, std::set<std::string> &Names) {
  Event E;
  const std::string Kind = Line.at("event");
  const auto *Known = std::ranges::find(KindNames, Kind);
  if (Known == KindNames.end())
    throw std::runtime_error("unknown event " + quote(Kind));
  E.Kind = static_cast<EventKind>(Known - KindNames.begin());
  forEachField([&](const char *Name, auto Field) {
    E.*Field = Line.value(Name, E.*Field);
  });
  E.Name = *Names.insert(Line.value("name", "")).first;
  std::vector<Touch> Touches;
  for (const Json &One : Line.value("touches", Json::array())) {
    Touch &Use = Touches.emplace_back(
        Touch{One.at(0), One.at(1), readEnum(One.at(2), Mode::Unknown),
              One.at(3), One.at(4), One.at(5), One.at(6), One.at(7)});
    constexpr size_t FieldsInVersion1 = 8;
    if (One.size() > FieldsInVersion1) {
      Use.From = readEnum(One.at(8), Basis::Inferred);
      Use.Origin = One.at(9);
    }
  }
  E.Touches = Touches;
  if (const auto Call = Line.find("call"); Call != Line.end())
    E.Call = {api::lookup(Call->at(0).get<std::string>()).Callee,
              readEnum(Call->at(1), SymbolArgument::Unlinked),
              readEnum(Call->at(2), api::Direction::Unstated),
              Call->at(3),
              Call->at(4),
              Call->at(5)};
  return Core.handle(T, E);
}

std::optional<Replay> replay(std::istream &Trace, Policy Rules,
                             std::string &Error) {
  std::set<std::string> Names;
  Checker Core;
  Core.setPolicy(Rules);
  std::map<uint32_t, Thread> Threads;
  Replay Result;
  std::string Text;
  size_t Number = 1;
  try {
    std::getline(Trace, Text);
    const Json Header = Json::parse(Text, nullptr, /*allow_exceptions=*/false);
    if (!Header.contains("cuda-tidy-trace"))
      throw std::runtime_error("this is not a trace");
    if (const Json &Version = Header["cuda-tidy-trace"];
        Version != 1 && Version != TraceVersion)
      throw std::runtime_error("the trace is of an unknown version");
    while (++Number, std::getline(Trace, Text)) {
      const Json Line = Json::parse(Text);
      if (Line.contains("stack")) {
        Line["stack"].get_to(Result.Stacks[Line.at("site")]);
        continue;
      }
      const uint32_t Id = Line.at("thread");
      for (Fault &F : replayEvent(
               Line, Core, Threads.try_emplace(Id, Id).first->second, Names))
        Result.Faults.push_back(std::move(F));
    }
    // The process may have been killed before its last launches were measured.
    Thread Last(0);
    while (const auto Launch = Core.due(/*Force=*/true))
      for (Fault &F : Core.handle(Last, {EventKind::Measure, Launch->Ticket}))
        Result.Faults.push_back(std::move(F));
    Result.Notes = Core.takeNotes();
  } catch (const std::exception &Failure) {
    Error = "line " + std::to_string(Number) + ": " + Failure.what();
    return std::nullopt;
  }
  return Result;
}

} // namespace cudatidy::rt
