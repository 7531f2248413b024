// RUN: %check-tool
// RUN: %check-plugin
// REDEFINE: %{flags} = -std=c++17 -DCUDA_API_PER_THREAD_DEFAULT_STREAM=1
// RUN: %check-plugin

#include <cstdio>
#include <string>

__constant__ float gains[4];

void literals(float *host, cudaStream_t stream, cudaGraph_t graph) {
  // CHECK: :[[@LINE+1]]:3: warning: the symbol is named by the string "gains", which CUDA has not accepted since 5.0, so cudaMemcpyToSymbol fails with cudaErrorInvalidSymbol; pass the variable itself [cuda-string-symbol]
  cudaMemcpyToSymbol("gains", host, 16);
  // CHECK: :[[@LINE+1]]:3: warning: {{.*}} cudaMemcpyFromSymbolAsync fails
  cudaMemcpyFromSymbolAsync(host, "gains", 16, 0, cudaMemcpyDeviceToHost, stream);
  void *address;
  // CHECK: :[[@LINE+1]]:3: warning: {{.*}} cudaGetSymbolAddress fails
  cudaGetSymbolAddress(&address, (const void *)"gains");
  size_t size;
  // CHECK: :[[@LINE+1]]:3: warning: {{.*}} cudaGetSymbolSize fails
  cudaGetSymbolSize(&size, "gains");
  cudaGraphNode_t node;
  // CHECK: :[[@LINE+1]]:3: warning: {{.*}} cudaGraphAddMemcpyNodeToSymbol fails
  cudaGraphAddMemcpyNodeToSymbol(&node, graph, nullptr, 0, "gains", host, 16, 0, cudaMemcpyHostToDevice);
  cudaMemcpyToSymbol(gains, "a string as data", 16);
}

static const char *const Names[] = {"gains", "biases"};

void computed(const std::string &name, float *host, int i) {
  // CHECK: :[[@LINE+1]]:3: warning: the symbol is named by a string, {{.*}} [cuda-string-symbol]
  cudaMemcpyToSymbol(name.c_str(), host, 16);
  // CHECK: :[[@LINE+1]]:3: warning: the symbol is named by a string, {{.*}} [cuda-string-symbol]
  cudaMemcpyToSymbol(Names[i], host, 16);
  char text[32];
  snprintf(text, sizeof text, "table%d", i);
  // CHECK: :[[@LINE+1]]:3: warning: the symbol is named by a string, {{.*}} [cuda-string-symbol]
  cudaMemcpyToSymbol(text, host, 16);
}

void neverCalled(const char *name, float *host) {
  // CHECK: :[[@LINE+1]]:3: warning: the symbol is named by a string, {{.*}} [cuda-string-symbol]
  cudaMemcpyToSymbol(name, host, 16);
}

static void byName(const char *name, float *host) { cudaMemcpyToSymbol(name, host, 16); }
static void byAddress(const void *symbol, float *host) { cudaMemcpyToSymbol(symbol, host, 16); }
#define UPLOAD(symbol, host) byAddress(#symbol, host)

void wrappers(float *host) {
  // CHECK: :[[@LINE+2]]:3: warning: the symbol is named by the string "gains"
  // CHECK: note: it reaches cudaMemcpyToSymbol here
  byName("gains", host);
  // CHECK: :[[@LINE+1]]:3: warning: the symbol is named by the string "gains"
  UPLOAD(gains, host);
  byAddress(gains, host);
}
