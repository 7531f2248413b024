// Kernels that index by products of their arguments, beside copies of rows.

// RUN: %check-tool
// RUN: %check-plugin
// RUN: %check-from-main

#include "Inputs/scenario.cuh"
#include <cstdlib>

__global__ void smooth(const int *in, int *out, int first, int end, int width) {
  int x = blockIdx.x * blockDim.x + threadIdx.x + 1;
  int y = blockIdx.y * blockDim.y + threadIdx.y + first;
  if (y < end && x < width - 1)
    out[y * width + x] = in[(y - 1) * width + x] + in[(y + 1) * width + x];
}
__global__ void sendLastRow(int *halo, int row, int end, int width) {
  int x = blockIdx.x * blockDim.x + threadIdx.x + 1;
  int y = blockIdx.y * blockDim.y + threadIdx.y;
  if (y == end - 1)
    halo[row * width + x] = y;
}
__global__ void writeDiagonalEnd(int *grid, int end) {
  int x = blockIdx.x * blockDim.x + threadIdx.x;
  if (x == end - 1)
    grid[x + 1] = x;
}

struct Grid {
  int width = atoi(getenv("WIDTH")), rows = atoi(getenv("ROWS"));
  int *in = allocate(), *out = allocate(), *neighbour = allocate();
  cudaStream_t compute = newStream(), push = newStream();
  void receive(int row) {
    cudaMemcpyAsync(in + row * width, neighbour, width * sizeof(int),
                    cudaMemcpyDeviceToDevice, push);
  }
};

void haloNotAwaited() {
  Grid g;
  g.receive(0);
  // CHECK: :[[@LINE+1]]:{{[0-9]+}}: warning: kernel 'smooth' reads 'g.in' while cudaMemcpyAsync may still be writing it {{.*}}[cuda-stream-race]
  smooth<<<1, 1, 0, g.compute>>>(g.in, g.out, 1, g.rows, g.width);
}

void haloAwaited() {
  Grid g;
  g.receive(0);
  cudaStreamSynchronize(g.push);
  smooth<<<1, 1, 0, g.compute>>>(g.in, g.out, 1, g.rows, g.width); // USES: safe
}

void interiorWhileTheHaloArrives() {
  Grid g;
  g.receive(0);
  smooth<<<1, 1, 0, g.compute>>>(g.in, g.out, 2, g.rows, g.width); // USES: kernel-access
}

void interiorBesideTheBorder() {
  Grid g;
  smooth<<<1, 1, 0, g.push>>>(g.in, g.out, 1, 2, g.width); // USES: kernel-access
  smooth<<<1, 1, 0, g.compute>>>(g.in, g.out, 2, g.rows, g.width); // USES: kernel-access
}

void kernelWritesTheHalo() {
  Grid g;
  sendLastRow<<<1, 1, 0, g.push>>>(g.in, 0, g.rows, g.width);
  // CHECK: :[[@LINE+1]]:{{[0-9]+}}: warning: kernel 'smooth' reads 'g.in' while kernel 'sendLastRow' may still be writing it {{.*}}[cuda-stream-race]
  smooth<<<1, 1, 0, g.compute>>>(g.in, g.out, 1, g.rows, g.width);
}

void testOnTheSameAxis() {
  Grid g;
  writeDiagonalEnd<<<1, 1, 0, g.push>>>(g.in, g.rows); // USES: kernel-access
  smooth<<<1, 1, 0, g.compute>>>(g.in, g.out, 1, g.rows, g.width); // USES: kernel-access
}
