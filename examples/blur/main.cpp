#include "blur.h"
#include <cstdio>
#include <future>

int main() {
  std::vector<float> Spike = {0, 0, 1, 0, 0};
  auto Soft = std::async(std::launch::async, blur, Spike, 0.25F);
  auto Sharp = blur(Spike, 0.05F);
  std::printf("%g %g\n", Soft.get()[2], Sharp[2]);
}
