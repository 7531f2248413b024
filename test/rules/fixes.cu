// Both front ends make the same edits. The result compiles with nvcc, and only
// the faults whose meaning is not certain are left in it.
//
// RUN: grep -v '^ *//' %s > %t.cu && cp %t.cu %t.plugin.cu
// RUN: %exits 1 %cuda-tidy --fix %t.cu -- -std=c++17
// RUN: FileCheck %s --match-full-lines < %t.cu
// RUN: %tidy-with-plugin --fix %t.plugin.cu -- %cuda-plugin-flags
// RUN: diff %t.cu %t.plugin.cu
// RUN: %nvcc -std=c++17 -w -cuda %t.cu -o %t.ii
// RUN: %exits 1 %cuda-tidy %t.cu -- -std=c++17 | grep warning: | count 5

#define TRY(call) (void)(call)
#define gpuMemcpy cudaMemcpy
#define CLEAR(v, h) cudaMemcpy(&v, h, 4, cudaMemcpyHostToDevice)

struct Limits { int low, high; float steps[2]; };
__device__ int level;
__constant__ float table[4];
__constant__ float grid[2][4];
__constant__ Limits limits;
namespace ns { __constant__ int nested; }

void plainCopies(float *h, cudaStream_t s, int i) {
  // CHECK: TRY(cudaMemcpyToSymbol(level, h, 4, 0, cudaMemcpyHostToDevice));
  TRY(cudaMemcpy(&level, h, 4, cudaMemcpyHostToDevice));
  // CHECK: cudaMemcpyFromSymbol(h, table, 16, /* back */ 0, cudaMemcpyDeviceToHost);
  cudaMemcpy(h, (void *)table, 16, /* back */ cudaMemcpyDeviceToHost);
  // CHECK: cudaMemcpyToSymbolAsync(table, h, 4, (i + 1) * sizeof(table[0]), cudaMemcpyDefault, s);
  cudaMemcpyAsync(&table[i + 1], h, 4, cudaMemcpyDefault, s);
  // CHECK: cudaMemcpyToSymbol(table, h, 4, 8, cudaMemcpyHostToDevice);
  cudaMemcpy((char *)table + 8, h, 4, cudaMemcpyHostToDevice);
  // CHECK: cudaMemcpyToSymbol(limits, h, 4, offsetof(Limits, steps) + 1 * sizeof(limits.steps[0]), cudaMemcpyHostToDevice);
  cudaMemcpy(&limits.steps[1], h, 4, cudaMemcpyHostToDevice);
}

void strings(float *h, int level) {
  // CHECK: cudaMemcpyToSymbol(table, h, 16);
  cudaMemcpyToSymbol("table", h, 16);
  // CHECK: cudaMemcpyToSymbol(ns::nested, h, 4);
  cudaMemcpyToSymbol("ns::nested", h, 4);
  // CHECK: cudaMemcpyToSymbol(::level, &level, 4);
  cudaMemcpyToSymbol("level", &level, 4);
}

void symbols(float *h, int i, size_t skip) {
  // CHECK: cudaMemcpyToSymbol(level, h, 4);
  cudaMemcpyToSymbol((char *)&level, h, 4);
  // CHECK: cudaMemcpyToSymbol(table, h, 4, i * sizeof(table[0]));
  cudaMemcpyToSymbol(&table[i], h, 4);
  // CHECK: cudaMemcpyToSymbol(grid, h, 16, 1 * sizeof(grid[0]), cudaMemcpyHostToDevice);
  cudaMemcpyToSymbol(grid[1], h, 16, 0, cudaMemcpyHostToDevice);
  // CHECK: cudaMemcpyFromSymbol(h, limits, 4, offsetof(Limits, high) + skip);
  cudaMemcpyFromSymbol(h, limits.high, 4, skip);
  // CHECK: cudaMemcpyToSymbol(table, h, 4, 0, cudaMemcpyHostToDevice);
  cudaMemcpyToSymbol(table, h, 4, cudaMemcpyHostToDevice);
  // CHECK: cudaMemcpyToSymbol(table, h, 4, 2 * sizeof(table[0]), cudaMemcpyHostToDevice);
  cudaMemcpyToSymbol(table + 2, h, 4, cudaMemcpyHostToDevice);
}

void leftAlone(float *h) {
  // CHECK: gpuMemcpy(&level, h, 4, cudaMemcpyHostToDevice);
  gpuMemcpy(&level, h, 4, cudaMemcpyHostToDevice);
  // CHECK: CLEAR(level, h);
  CLEAR(level, h);
  // CHECK: cudaMemcpy(&level, h, 4, cudaMemcpyDeviceToHost);
  cudaMemcpy(&level, h, 4, cudaMemcpyDeviceToHost);
  // CHECK: cudaMemcpyToSymbol("missing", h, 4);
  cudaMemcpyToSymbol("missing", h, 4);
  // CHECK: cudaMemcpyFromSymbol(table, h, 4);
  cudaMemcpyFromSymbol(table, h, 4);
}
