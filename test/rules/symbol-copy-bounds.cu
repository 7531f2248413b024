// RUN: %check-tool
// RUN: %check-plugin

#include <array>
#include <vector>

__constant__ float taps[8];
extern __constant__ float unsized[];

void sizes(float *host, size_t unknown) {
  cudaMemcpyToSymbol(taps, host, 32);
  // CHECK: :[[@LINE+1]]:3: warning: cudaMemcpyToSymbol copies 33 bytes, but __constant__ variable 'taps' has 32 bytes, so the call fails with cudaErrorInvalidValue; copy less, or enlarge the variable [cuda-symbol-copy-bounds]
  cudaMemcpyToSymbol(taps, host, 33);
  cudaMemcpyFromSymbol(host, taps, 4, 28);
  // CHECK: :[[@LINE+1]]:3: warning: cudaMemcpyFromSymbol copies 4 bytes at offset 29,
  cudaMemcpyFromSymbol(host, taps, 4, 29);
  // CHECK: :[[@LINE+1]]:3: warning: cudaMemcpyToSymbol copies 64 bytes,
  cudaMemcpyToSymbol(taps, host, 64, unknown);
  cudaMemcpyToSymbol(taps, host, unknown, 16);
  cudaMemcpyToSymbol(unsized, host, 4096);

  std::vector<double> wide(8);
  // CHECK: :[[@LINE+1]]:3: warning: cudaMemcpyToSymbol copies 64 bytes,
  cudaMemcpyToSymbol(taps, wide.data(), wide.size() * sizeof(double));
  std::array<float, 9> longer{};
  // CHECK: :[[@LINE+1]]:3: warning: cudaMemcpyToSymbol copies 36 bytes,
  cudaMemcpyToSymbol(taps, longer.data(), longer.size() * sizeof(float));

  void *address;
  cudaGetSymbolAddress(&address, taps);
  cudaMemset(address, 0, 32);
  // CHECK: :[[@LINE+1]]:3: warning: cudaMemset reaches 32 bytes from offset 4 of __constant__ variable 'taps'
  cudaMemset((float *)address + 1, 0, 32);
}

void loops(float *host, int count) {
  for (int i = 0; i < 8; ++i)
    cudaMemcpyToSymbol(taps, host, 4, i * 4);
  for (int i = 0; i <= 8; ++i)
    // CHECK: :[[@LINE+1]]:5: warning: cudaMemcpyToSymbol copies 4 bytes at offset 32,
    cudaMemcpyToSymbol(taps, host, 4, i * 4);
  // Nothing says that there is a second iteration.
  for (int i = 0; i < count; ++i)
    cudaMemcpyToSymbol(taps, host, 32, i * 32);
}

static void unchecked(float *host, int count) {
  // CHECK: :[[@LINE+2]]:3: warning: cudaMemcpyToSymbol copies 36 bytes,
  // CHECK: :[[@LINE+13]]:3: note: 'unchecked' is called from here
  cudaMemcpyToSymbol(taps, host, count * sizeof(float));
}
static void checked(float *host, int count) {
  if (count > 8)
    return;
  cudaMemcpyToSymbol(taps, host, count * sizeof(float));
}
template <int N> void dispatched(float *host) {
  if (N <= 8)
    cudaMemcpyToSymbol(taps, host, N * sizeof(float));
}
void callers(float *host) {
  unchecked(host, 9);
  unchecked(host, 8);
  checked(host, 9);
  dispatched<16>(host);
}

void directions(float *host, cudaMemcpyKind kind) {
  // CHECK: :[[@LINE+1]]:3: warning: cudaMemcpyToSymbol of 'taps' has its direction in the place of the offset
  cudaMemcpyToSymbol(taps, host, 4, cudaMemcpyHostToDevice);
  // CHECK: :[[@LINE+1]]:3: warning: cudaMemcpyFromSymbol of 'taps' has its direction in the place of the offset
  cudaMemcpyFromSymbol(host, taps, 4, kind);
  // CHECK: :[[@LINE+1]]:3: warning: cudaMemcpyToSymbol of 'taps' is given cudaMemcpyDeviceToHost, so it fails with cudaErrorInvalidMemcpyDirection; use cudaMemcpyHostToDevice
  cudaMemcpyToSymbol(taps, host, 4, 0, cudaMemcpyDeviceToHost);
  // CHECK: :[[@LINE+1]]:3: warning: cudaMemcpyFromSymbolAsync of 'taps' is given cudaMemcpyHostToHost
  cudaMemcpyFromSymbolAsync(host, taps, 4, 0, cudaMemcpyHostToHost);
  cudaMemcpyToSymbol(taps, host, 4, 0, cudaMemcpyDefault);
  cudaMemcpyToSymbol(taps, host, 4, 0, cudaMemcpyDeviceToDevice);
  cudaMemcpyToSymbol(taps, host, 4, 0, kind);
}
