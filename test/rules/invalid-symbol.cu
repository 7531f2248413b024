// RUN: %check-tool
// RUN: %check-plugin

#include <vector>

__device__ int level;
__constant__ float table[4];
struct Pair { int first, second; };
__constant__ Pair pair;
__device__ float *devicePointer;
__managed__ int managed;
float hostTable[4];
extern float definedElsewhere[4];

void addresses(int *host) {
  // CHECK: :[[@LINE+1]]:3: warning: a pointer to __device__ variable 'level' is taken for the symbol itself, so cudaMemcpyToSymbol fails with cudaErrorInvalidSymbol; pass 'level' with no '&' or cast [cuda-invalid-symbol]
  cudaMemcpyToSymbol(&level, host, 4);
  // CHECK: :[[@LINE+1]]:3: warning: a pointer to {{.*}} 'level' {{.*}} [cuda-invalid-symbol]
  cudaMemcpyFromSymbol(host, (void *)&level, 4);
  // CHECK: :[[@LINE+1]]:3: warning: a pointer to {{.*}} 'level' {{.*}} [cuda-invalid-symbol]
  cudaMemcpyToSymbol((const char *)&level, host, 4);
  // CHECK: :[[@LINE+1]]:3: warning: a pointer to {{.*}} 'table'
  cudaMemcpyToSymbol(&table[0], host, 4);
  float *alias = table;
  // CHECK: :[[@LINE+1]]:3: warning: a pointer to {{.*}} 'table' {{.*}} make the pointer a 'const void *'
  cudaMemcpyToSymbol(alias, host, 4);

  const void *key = &level;
  cudaMemcpyToSymbol(key, host, 4);
  cudaMemcpyToSymbol((const void *)&table[0], host, 4);
  cudaMemcpyToSymbol(*alias, host, 4);
}

void parts(int *host, int i) {
  // CHECK: :[[@LINE+1]]:3: warning: a part of __constant__ variable 'table' is passed as the symbol, {{.*}} an offset in bytes
  cudaMemcpyToSymbol(table[1], host, 4);
  // CHECK: :[[@LINE+1]]:3: warning: a part of {{.*}} 'table'
  cudaMemcpyToSymbol(table[i], host, 4);
  // CHECK: :[[@LINE+1]]:3: warning: a part of {{.*}} 'pair'
  cudaMemcpyToSymbol(pair.second, host, 4);
  // CHECK: :[[@LINE+1]]:3: warning: a part of {{.*}} 'table'
  cudaMemcpyToSymbol((const void *)(table + 1), host, 4);

  cudaMemcpyToSymbol(table[0], host, 4);
  cudaMemcpyToSymbol(pair.first, host, 4);
}

void otherThings(float *host, float *parameter) {
  // CHECK: :[[@LINE+1]]:3: warning: 'hostTable' is in host memory, and is not a __device__ or __constant__ variable
  cudaMemcpyToSymbol(hostTable, host, 16);
  // CHECK: :[[@LINE+1]]:3: warning: 'parameter' is in host memory
  cudaMemcpyToSymbol(parameter, host, 16);
  float *allocated;
  cudaMalloc(&allocated, 16);
  // CHECK: :[[@LINE+1]]:3: warning: 'allocated' is a pointer to allocated or device memory, not a symbol, {{.*}} use cudaMemcpy
  cudaMemcpyToSymbol(allocated, host, 16);
  void *address;
  cudaGetSymbolAddress(&address, table);
  // CHECK: :[[@LINE+1]]:3: warning: '(const void *)address' is a pointer to allocated or device memory
  cudaMemcpyToSymbol((const void *)address, host, 16);
  // CHECK: :[[@LINE+1]]:3: warning: __constant__ variable 'table' is passed as the destination {{.*}} swap the two arguments
  cudaMemcpyFromSymbol(table, host, 16);

  cudaMemcpyToSymbol(devicePointer, &allocated, sizeof allocated);
  cudaMemcpyToSymbol(managed, host, 4);
}

template <class T> void byReference(T &symbol, const void *host) { cudaMemcpyToSymbol(symbol, host, sizeof symbol); }
template <class T> void byValue(T symbol, const void *host) {
  // CHECK: :[[@LINE+1]]:3: warning: a pointer to __constant__ variable 'table' is taken for the symbol itself
  cudaMemcpyToSymbol(symbol, host, 4);
}
void byKey(const void *symbol, const void *host) { cudaMemcpyToSymbol(symbol, host, 4); }

void wrappers(float *host, bool first, int i) {
  byReference(table, host);
  // CHECK: :[[@LINE+1]]:3: warning: 'hostTable' is in host memory
  byReference(hostTable, host);
  byValue(table, host);
  // CHECK: :[[@LINE+1]]:3: warning: a part of {{.*}} 'pair'
  byKey(&pair.second, host);
  byKey(first ? (const void *)&level : table, host);
  std::vector<const void *> keys{&level, table, &pair};
  for (const void *key : keys)
    byKey(key, host);
  byKey(keys[i], host);
}

template <class T> __device__ T perType;
namespace inner { static __constant__ int hidden; }

void moreSymbols(int *host) {
  cudaMemcpyToSymbol(perType<int>, host, 4);
  cudaMemcpyToSymbol(inner::hidden, host, 4);
}
