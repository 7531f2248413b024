// Each step of a model file, on a library that is only declared.
//
// RUN: %exits 1 %cuda-tidy --model=%S/Inputs/acme.model %s -- %{flags} 2>&1 | %verify
// RUN: %tidy-with-plugin --config='{CheckOptions: {Models: Inputs/acme.model}}' \
// RUN:   %s -- %cuda-plugin-flags %{flags} 2>&1 | %verify

#include "Inputs/scenario.cuh"
#include <thread>

KERNELS

namespace acme {
struct Device { int kind, number; };
struct Guard {
  explicit Guard(int number);
  explicit Guard(Device device);
  ~Guard();
  int state;
};
struct Buffer {
  explicit Buffer(int size);
  int *data();
  void *state;
};
struct Mutex { int state; };
struct Lock {
  explicit Lock(Mutex &mutex);
  ~Lock();
  void *state;
};
template <class Key, class Value> struct Table {
  Table();
  Value &operator[](const Key &key);
  void *state[2];
};
int current();
int alloc(int **out);
int reserve(int *&out);
void release(int *data);
void scale(int *data);
// The model wins over the body.
inline void logDevice(int device) { cudaSetDevice(device); }
void attach();
long start(void (*work)(int *), int *data);
void finish(long thread);
template <class Work> void now(Work) {}
void enter();
void leave();
cudaStream_t newQueue();
void useQueue(cudaStream_t stream);
cudaStream_t queue();
void drain(cudaStream_t stream);
} // namespace acme

void guards() {
  cudaSetDevice(1);
  acme::Buffer buffer(4);
  {
    acme::Guard away(acme::Device{1, 0});
    // CHECK: :[[@LINE+1]]:{{[0-9]+}}: warning: {{.*}}[cuda-cross-context-pointer]
    produce<<<1, 1>>>(buffer.data(), 0);
    acme::Guard back(1);
    produce<<<1, 1>>>(buffer.data(), 1);
  }
  produce<<<1, 1>>>(buffer.data(), 2);
}

void allocations() {
  cudaSetDevice(1);
  int home = acme::current(), *first, *second;
  acme::alloc(&first);
  acme::reserve(second);
  acme::now([] { cudaSetDevice(0); });
  acme::logDevice(1);
  // CHECK: :[[@LINE+1]]:{{[0-9]+}}: warning: {{.*}}[cuda-cross-context-pointer]
  acme::scale(first);
  cudaSetDevice(home);
  acme::scale(second);
  cudaDeviceReset();
  // CHECK: :[[@LINE+1]]:{{[0-9]+}}: warning: {{.*}}[cuda-cross-context-pointer]
  acme::release(second);
}

void doubts() {
  cudaSetDevice(1);
  int *data = allocate();
  cudaSetDevice(0);
  acme::attach();
  produce<<<1, 1>>>(data, 0);
}

static void work(int *data) {
  // CHECK: :[[@LINE+1]]:{{[0-9]+}}: warning: {{.*}}[cuda-cross-context-pointer]
  produce<<<1, 1>>>(data, 0);
}

void threads() {
  acme::Table<int, int *> buffers;
  cudaSetDevice(1);
  buffers[1] = allocate();
  acme::finish(acme::start(work, buffers[1]));
}

namespace locks {
SYMBOL_AND_READER
acme::Mutex mutex;
static void step(int id) {
  cudaMemcpyToSymbol(value, &id, sizeof id);
  reader<<<1, 1>>>(allocate());
}
void guarded() {
  auto body = [](int id) {
    acme::Lock lock(mutex);
    step(id);
  };
  std::thread a(body, 1), b(body, 2);
  a.join();
  b.join();
}
void named() {
  auto body = [](int id) {
    acme::enter();
    step(id);
    acme::leave();
  };
  std::thread a(body, 1), b(body, 2);
  a.join();
  b.join();
}
} // namespace locks

namespace streams {
SYMBOL_AND_READER
static void step(int id) {
  cudaMemcpyToSymbolAsync(value, &id, sizeof id, 0, cudaMemcpyHostToDevice, acme::queue());
  reader<<<1, 1, 0, acme::queue()>>>(allocate());
}
void drained() {
  for (int id = 0; id < 2; ++id) {
    acme::useQueue(acme::newQueue());
    step(id);
    acme::drain(acme::queue());
  }
}
} // namespace streams

namespace undrained {
SYMBOL_AND_READER
void run() {
  for (int id = 0; id < 2; ++id) {
    acme::useQueue(acme::newQueue());
    // CHECK: warning: {{.*}}[cuda-symbol-race]
    cudaMemcpyToSymbolAsync(value, &id, sizeof id, 0, cudaMemcpyHostToDevice, acme::queue());
    reader<<<1, 1, 0, acme::queue()>>>(allocate());
  }
}
} // namespace undrained
