// Stands in for VecGeom's host timer.
#pragma once
namespace vecgeom {
struct Stopwatch {
  void Start() {}
  double Stop() { return 0; }
};
} // namespace vecgeom
