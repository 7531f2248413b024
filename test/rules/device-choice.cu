// Devices whose numbers, or whose number, the program learns at run time.
//
// RUN: %check-tool
// RUN: %check-plugin
// RUN: %check-from-main

#include "Inputs/scenario.cuh"
#include <cstdlib>
#include <thread>
#include <vector>

KERNELS

struct Share {
  int device, rows;
  int *data;
};

void divide(Share *shares, int count) {
  for (int i = 0; i < count; ++i)
    shares[i].device = i;
  for (int i = 0; i < 1000 % count; ++i)
    ++shares[i].rows;
  for (int i = 0; i < count; ++i) {
    cudaSetDevice(shares[i].device);
    cudaMalloc(&shares[i].data, 4);
  }
}

void lastLoopForgets(int count) {
  Share shares[16] = {};
  divide(shares, count);
  for (int i = 0; i < count; ++i)
    // CHECK: :[[@LINE+1]]:{{[0-9]+}}: warning: kernel 'produce' runs on device 1 but uses {{.*}} allocated on device 0{{.*}}[cuda-cross-context-pointer]
    produce<<<1, 1>>>(shares[i].data, 0);
}

void everyLoopSelects(int count) {
  Share shares[16] = {};
  divide(shares, count);
  for (int i = count - 1; i >= 0; --i) {
    cudaSetDevice(shares[i].device);
    produce<<<1, 1>>>(shares[i].data, 0); // USES: safe
  }
}

void listOfDevices(const int *ids, int count) {
  std::vector<int *> buffers(count);
  for (int i = 0; i < count; ++i) {
    cudaSetDevice(ids[i]);
    cudaMalloc(&buffers[i], 4);
  }
  for (int i = 0; i < count; ++i) {
    cudaSetDevice(ids[i]);
    produce<<<1, 1>>>(buffers[i], 0); // USES: other-device
    if (ids[i] == ids[0])
      consume<<<1, 1>>>(buffers[0], buffers[i]); // USES: device-number
    // CHECK: :[[@LINE+1]]:{{[0-9]+}}: warning: {{.*}}[cuda-cross-context-pointer]
    produce<<<1, 1>>>(buffers[0], 0);
  }
}

// Two members may well hold one number.
struct View {
  int owner, device;
};
void twoMembers(const View &view) {
  cudaSetDevice(view.owner);
  int *data = allocate();
  cudaSetDevice(view.device);
  produce<<<1, 1>>>(data, 0); // USES: device-number
}

namespace longerList {
SYMBOL_AND_READER
void run(const int *ids, int count) {
  for (int i = 0; i < count; ++i) {
    cudaSetDevice(ids[i]);
    cudaMemcpyToSymbol(value, &count, 4); // USES: library-call
  }
  cudaSetDevice(ids[3]);
  reader<<<1, 1>>>(nullptr); // USES: library-call
}
}

namespace countIsNoEvidence {
__constant__ int ids[1];
void run(const int *host, int count) {
  for (int i = 0; i < count; ++i) {
    cudaSetDevice(i);
    cudaMemcpyToSymbol(ids, host, count * sizeof(int)); // USES: safe
  }
}
}

void choiceIsOptional(const char *option) {
  cudaSetDevice(0);
  if (option)
    // CHECK-DAG: :[[@LINE+1]]:{{[0-9]+}}: note: {{.*}}a device chosen at run time may be made current here
    cudaSetDevice(atoi(option));
  int *data = allocate();
  // CHECK-DAG: :[[@LINE+1]]:{{[0-9]+}}: warning: kernel 'produce' runs on device 0 {{.*}}[cuda-cross-context-pointer]
  std::thread([=] { produce<<<1, 1>>>(data, 0); }).join();
}

void workerFollowsTheOption(const char *option, int device) {
  cudaSetDevice(0);
  if (option)
    cudaSetDevice(device);
  int *data = allocate();
  std::thread([=] {
    if (!option)
      produce<<<1, 1>>>(data, 0); // USES: device-at-branch
    if (device == 0)
      produce<<<1, 1>>>(data, 0); // USES: device-at-branch
    if (device != 0)
      cudaSetDevice(device);
    produce<<<1, 1>>>(data, 0); // USES: device-at-branch
  }).join();
}

void choiceIsUndone(int count) {
  cudaSetDevice(0);
  if (count > 1)
    cudaSetDevice(1);
  if (count >= 2)
    cudaSetDevice(0);
  int *data = allocate();
  std::thread([=] { produce<<<1, 1>>>(data, 0); }).join(); // USES: device-at-branch
}

struct Guard {
  explicit Guard(int device) {
    cudaGetDevice(&previous);
    if (previous != device) {
      cudaSetDevice(device);
      changed = true;
    }
  }
  ~Guard() {
    if (changed)
      cudaSetDevice(previous);
  }
  int previous;
  bool changed = false;
};

void guardHasRestored(int device) {
  cudaSetDevice(0);
  { Guard guard(device); }
  int *data = allocate();
  std::thread([=] { produce<<<1, 1>>>(data, 0); }).join(); // USES: safe
}
