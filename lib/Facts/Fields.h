//===- Fields.h - How the parts of facts are encoded ------------*- C++ -*-===//

#ifndef CUDATIDY_FACTS_FIELDS_H
#define CUDATIDY_FACTS_FIELDS_H

#include "Facts/Codec.h"
#include "Facts/Facts.h"

namespace cudatidy {

auto fields(Is<Location> auto &L) {
  return std::tie(L.File, L.Line, L.Column, L.Function);
}
auto fields(Is<Edit> auto &E) {
  return std::tie(E.File, E.Offset, E.Length, E.Text);
}

namespace facts {

auto fields(Is<Source> auto &S) { return std::tie(S.Root, S.Index, S.Loads); }
auto fields(Is<Linear::Factor> auto &F) { return std::tie(F.Of, F.Size); }
auto fields(Is<Linear::Summand> auto &S) {
  return std::tie(S.Factors, S.Scale);
}
auto fields(Is<Linear> auto &T) {
  return std::tie(T.Is, T.Constant, T.Summands, T.SteadyAlong);
}
auto fields(Is<DeviceValue> auto &V) { return std::tie(V.Base, V.Offset); }
auto fields(Is<Guard> auto &G) { return std::tie(G.Op, G.Left, G.Right); }
auto fields(Is<DeviceUse> auto &U) {
  return std::tie(U.Address, U.Size, U.How, U.When, U.Where);
}
auto fields(Is<PointerParam> auto &P) {
  return std::tie(P.Param, P.Offset, P.LeadsToPointers, P.IsResult);
}
auto fields(Is<ObjectParam> auto &P) {
  return std::tie(P.Param, P.Type, P.IsMade);
}

} // namespace facts
} // namespace cudatidy

#endif // CUDATIDY_FACTS_FIELDS_H
