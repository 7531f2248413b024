// Sequences keep their pointers as elements come, go and move.
//
// RUN: %check-tool
// RUN: %check-plugin

#include "Inputs/scenario.cuh"
#include <deque>
#include <list>
#include <optional>
#include <vector>

KERNELS

static int *allocateOn(int device) {
  cudaSetDevice(device);
  return allocate();
}

void insertion() {
  std::vector<int *> buffers = {allocateOn(0)};
  buffers.insert(buffers.begin(), allocateOn(1));
  produce<<<1, 1>>>(buffers[0], 0);
  // CHECK: :[[@LINE+1]]:{{[0-9]+}}: warning: {{.*}}[cuda-cross-context-pointer]
  produce<<<1, 1>>>(buffers[1], 0);
}

void ranges() {
  int *raw[] = {allocateOn(0), allocateOn(1)};
  std::vector<int *> first(raw, raw + 2), second, third;
  second.assign(first.begin() + 1, first.end());
  second.insert(second.end(), first.begin(), first.end());
  third = second;
  produce<<<1, 1>>>(third[0], 0);
  produce<<<1, 1>>>(third[2], 0);
  // CHECK: :[[@LINE+1]]:{{[0-9]+}}: warning: {{.*}}[cuda-cross-context-pointer]
  produce<<<1, 1>>>(third[1], 0);
}

void erasure() {
  std::vector<int *> buffers = {allocateOn(0), allocateOn(0), allocateOn(1)};
  buffers.erase(buffers.begin() + 1);
  produce<<<1, 1>>>(buffers[1], 0);
  // CHECK: :[[@LINE+1]]:{{[0-9]+}}: warning: {{.*}}[cuda-cross-context-pointer]
  produce<<<1, 1>>>(buffers[0], 0);
}

void reversed() {
  std::vector<int *> buffers = {allocateOn(0), allocateOn(1)};
  int device = 1;
  for (auto it = buffers.rbegin(); it != buffers.rend(); ++it) {
    cudaSetDevice(device--);
    produce<<<1, 1>>>(*it, 0);
  }
  // CHECK: :[[@LINE+1]]:{{[0-9]+}}: warning: {{.*}}[cuda-cross-context-pointer]
  produce<<<1, 1>>>(*buffers.rbegin(), 0);
}

void atTheFront() {
  std::deque<int *> queue;
  std::list<int *> list;
  queue.push_back(allocateOn(0));
  queue.push_front(allocateOn(1));
  list.push_front(queue.front());
  produce<<<1, 1>>>(list.back(), 0);
  // CHECK: :[[@LINE+1]]:{{[0-9]+}}: warning: {{.*}}[cuda-cross-context-pointer]
  produce<<<1, 1>>>(queue[1], 0);
}

void optional() {
  std::optional<int *> buffer = allocateOn(0);
  cudaSetDevice(1);
  // CHECK: :[[@LINE+1]]:{{[0-9]+}}: warning: {{.*}}[cuda-cross-context-pointer]
  produce<<<1, 1>>>(*buffer, 0);
}
