// Stands in for a submodule of colour maps. It is included as "../lib/...".
#pragma once
#include <memory>
#include <string>
#include <vector>
namespace colormap {
struct Color {
  double r, g, b, a;
};
struct Colormap {
  Color getColor(double) const { return {}; }
  std::string getCategory() const { return {}; }
  std::string getTitle() const { return {}; }
};
struct ColormapList {
  static std::vector<std::shared_ptr<const Colormap>> getAll() {
    return {std::make_shared<Colormap>()};
  }
};
} // namespace colormap
