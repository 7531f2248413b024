// Maps, sets and strings keep their pointers, device numbers and callables.
//
// RUN: %check-tool
// RUN: %check-plugin

#include "Inputs/scenario.cuh"
#include <cstring>
#include <functional>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <string_view>
#include <unordered_map>

KERNELS

static int *allocateOn(int device) {
  cudaSetDevice(device);
  return allocate();
}

void stringKeys() {
  std::map<std::string, int *> buffers;
  buffers["first"] = allocateOn(0);
  buffers.emplace("second", allocateOn(1));
  buffers.insert({"second", allocateOn(0)});
  cudaSetDevice(1);
  produce<<<1, 1>>>(buffers.at("second"), 0);
  // CHECK: :[[@LINE+1]]:{{[0-9]+}}: warning: {{.*}}[cuda-cross-context-pointer]
  produce<<<1, 1>>>(buffers.find("first")->second, 0);
}

void pairAndPointerKeys() {
  int a, b;
  std::map<std::pair<int, int *>, int *> buffers;
  buffers.try_emplace({0, &a}, allocateOn(0));
  buffers.insert_or_assign({0, &b}, allocateOn(0));
  buffers.insert_or_assign({0, &b}, allocateOn(1));
  produce<<<1, 1>>>(buffers[{0, &b}], 0);
  // CHECK: :[[@LINE+1]]:{{[0-9]+}}: warning: {{.*}}[cuda-cross-context-pointer]
  produce<<<1, 1>>>(buffers[{0, &a}], 0);
}

void iteration() {
  std::unordered_map<int, int *> buffers = {{0, allocateOn(0)}, {1, allocateOn(1)}};
  auto copy = buffers;
  for (auto &[device, data] : copy) {
    cudaSetDevice(device);
    produce<<<1, 1>>>(data, 0);
  }
  cudaSetDevice(0);
  for (auto it = copy.begin(); it != copy.end(); ++it)
    // CHECK: :[[@LINE+1]]:{{[0-9]+}}: warning: {{.*}}[cuda-cross-context-pointer]
    produce<<<1, 1>>>(it->second, 0);
}

void erasedEntry() {
  std::map<int, int *> buffers = {{0, allocateOn(0)}, {1, allocateOn(1)}};
  buffers.erase(0);
  for (auto &entry : buffers)
    produce<<<1, 1>>>(entry.second, 0);
  if (buffers.count(0) == 0 && buffers.size() == 1)
    cudaSetDevice(0);
  // CHECK: :[[@LINE+1]]:{{[0-9]+}}: warning: {{.*}}[cuda-cross-context-pointer]
  produce<<<1, 1>>>(buffers[1], 0);
}

// The key may be one that is there, so its entry is not a new one of zeroes.
void unknownKey(const std::string &name) {
  std::map<std::string, int> devices = {{"fast", 1}};
  int *data = allocateOn(1);
  cudaDeviceReset();
  if (devices.count(name))
    // CHECK: :[[@LINE+1]]:{{[0-9]+}}: warning: {{.*}}[cuda-cross-context-pointer]
    produce<<<1, 1>>>(data, 0);
}

void copiesOfAnUnknownKey(const char *text) {
  std::string name = text, copy = name;
  std::unordered_map<std::string, int *> buffers;
  buffers[name] = allocateOn(0);
  cudaSetDevice(1);
  // CHECK: :[[@LINE+1]]:{{[0-9]+}}: warning: {{.*}}[cuda-cross-context-pointer]
  produce<<<1, 1>>>(buffers[std::move(copy)], 0);
}

void sets() {
  std::set<int> ready = {0};
  int *data = allocateOn(0);
  if (!ready.insert(0).second && ready.insert(1).second)
    cudaSetDevice(1);
  // CHECK: :[[@LINE+1]]:{{[0-9]+}}: warning: {{.*}}[cuda-cross-context-pointer]
  produce<<<1, 1>>>(data, 0);
}

void callables() {
  std::map<std::string, std::function<void()>> steps = {
      {"home", [] { cudaSetDevice(0); }}, {"away", [] { cudaSetDevice(1); }}};
  int *data = allocateOn(0);
  steps.at("home")();
  produce<<<1, 1>>>(data, 0);
  steps.at("away")();
  // CHECK: :[[@LINE+1]]:{{[0-9]+}}: warning: {{.*}}[cuda-cross-context-pointer]
  produce<<<1, 1>>>(data, 1);
}

static int deviceOf(std::string_view name) { return name == "HOME" ? 0 : 1; }

void comparisons() {
  std::string home = "HOME";
  int *data = allocateOn(0);
  cudaSetDevice(deviceOf(home));
  produce<<<1, 1>>>(data, 0);
  cudaSetDevice(std::strcmp(home.c_str(), "HOME") == 0 ? 0 : 1);
  produce<<<1, 1>>>(data, 1);
  cudaSetDevice(deviceOf("AWAY"));
  // CHECK: :[[@LINE+1]]:{{[0-9]+}}: warning: {{.*}}[cuda-cross-context-pointer]
  produce<<<1, 1>>>(data, 2);
}

// Neither is the text that it was made from.
void changedTexts() {
  std::string name = "HO";
  name += "ME";
  char buffer[8] = "AWAY";
  std::strcpy(buffer, "HOME");
  int *data = allocateOn(0);
  cudaDeviceReset();
  if (name == "HOME" && std::string(buffer) == "HOME")
    // CHECK: :[[@LINE+1]]:{{[0-9]+}}: warning: {{.*}}[cuda-cross-context-pointer]
    produce<<<1, 1>>>(data, 0);
}
