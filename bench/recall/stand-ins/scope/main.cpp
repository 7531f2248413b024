// Stands in for the SCOPE framework's main, which runs the benchmarks.
#include "scope/init/flags.hpp"
#include "scope/init/init.hpp"
#include "scope/utils/utils.hpp"

bool has_cuda;
static std::vector<int> devices;
static void (*hooks[64])();
static int hookCount;

const std::vector<int> &unique_cuda_device_ids() { return devices; }

bool addHook(void (*hook)()) {
  hooks[hookCount++] = hook;
  return true;
}

int main(int argc, char **argv) {
  benchmark::Initialize(&argc, argv);
  int count = 0;
  has_cuda = cudaGetDeviceCount(&count) == cudaSuccess && count > 0;
  for (int device = 0; device < count; ++device)
    devices.push_back(device);
  for (int i = 0; i < hookCount; ++i)
    hooks[i]();
  benchmark::RunSpecifiedBenchmarks();
}
