// Entry points whose threads belong to an unseen caller.
//
// RUN: %cuda-tidy %s -- -std=c++17
// RUN: %exits 1 %cuda-tidy --library %s -- -std=c++17 2>&1 | %verify
// RUN: %tidy-with-plugin --config='{CheckOptions: {Library: true}}' %s -- %cuda-plugin-flags 2>&1 | %verify
// RUN: %exits 1 %cuda-tidy --assume-concurrent='^hidden::' %s -- -std=c++17 | grep warning: | count 1

#include "Inputs/scenario.cuh"
#include <mutex>

#define UPLOAD(mine) cudaMemcpyToSymbol(value, &mine, 4)
#define LAUNCH reader<<<1, 1>>>(nullptr)
static std::mutex mutex;

namespace perCallData {
SYMBOL_AND_READER
template <int N> void launch() { LAUNCH; }
void entry(int mine, int variant) {
  static void (*const variants[])() = {launch<0>, launch<1>};
  // CHECK: :[[@LINE+1]]:{{[0-9]+}}: warning: {{.*}}[cuda-symbol-race]
  UPLOAD(mine);
  make_cudaExtent(1, 1, 1);
  variants[variant]();
}
}

namespace hidden {
SYMBOL_AND_READER
static void internal(int mine) { UPLOAD(mine); LAUNCH; }
void (*keep)(int) = internal;
}

namespace locked {
SYMBOL_AND_READER
void entry(int mine) { std::lock_guard<std::mutex> guard(mutex); UPLOAD(mine); LAUNCH; }
}

namespace lockedOnTheCallersStream {
SYMBOL_AND_READER
void entry(int mine, cudaStream_t stream) {
  std::lock_guard<std::mutex> guard(mutex);
  // CHECK: :[[@LINE+1]]:{{[0-9]+}}: warning: {{.*}}nothing orders their streams{{.*}}[cuda-symbol-race]
  cudaMemcpyToSymbolAsync(value, &mine, 4, 0, cudaMemcpyHostToDevice, stream);
  reader<<<1, 1, 0, stream>>>(nullptr);
}
}

namespace twoEntriesWithTheirOwnLocks {
SYMBOL_AND_READER
static std::mutex other;
// CHECK: :[[@LINE+1]]:{{[0-9]+}}: warning: {{.*}}[cuda-symbol-race]
void first(int mine) { std::lock_guard<std::mutex> guard(mutex); UPLOAD(mine); LAUNCH; }
// CHECK: :[[@LINE+1]]:{{[0-9]+}}: warning: {{.*}}[cuda-symbol-race]
void second(int mine) { std::lock_guard<std::mutex> guard(other); UPLOAD(mine); LAUNCH; }
}

namespace fixedTable {
SYMBOL_AND_READER
static const int table = 7;
void entry() { UPLOAD(table); LAUNCH; }
}

namespace firstCallOnly {
SYMBOL_AND_READER
static bool ready;
void shutDown() { std::lock_guard<std::mutex> guard(mutex); ready = false; }
void entry(int mine) {
  { std::lock_guard<std::mutex> guard(mutex); if (!ready) { UPLOAD(mine); ready = true; } }
  // This is no race, but a second device gets no upload.
  // CHECK: :[[@LINE+1]]:{{[0-9]+}}: warning: {{.*}}[cuda-symbol-instance]
  LAUNCH;
}
}

namespace setterAndUser {
SYMBOL_AND_READER
void set(int mine) { UPLOAD(mine); }
void use() { LAUNCH; }
}

namespace deviceForEachCaller {
SYMBOL_AND_READER
// Two callers are free to name one device.
// CHECK: :[[@LINE+1]]:{{[0-9]+}}: warning: {{.*}}[cuda-symbol-race]
void entry(int mine, int device) { cudaSetDevice(device); UPLOAD(mine); LAUNCH; }
}

namespace stateOfAnObject {
SYMBOL_AND_READER
struct Filter {
  // CHECK: :[[@LINE+1]]:{{[0-9]+}}: warning: {{.*}}[cuda-symbol-race]
  explicit Filter(int mine) { UPLOAD(mine); }
  void apply() { LAUNCH; }
};
}

namespace mutexOfAnObject {
SYMBOL_AND_READER
struct Filter {
  // CHECK: :[[@LINE+1]]:{{[0-9]+}}: warning: {{.*}}different mutexes{{.*}}[cuda-symbol-race]
  void apply(int mine) { std::lock_guard<std::mutex> guard(own); UPLOAD(mine); LAUNCH; }
  std::mutex own;
};
}
