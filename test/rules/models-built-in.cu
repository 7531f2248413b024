// The built-in models, on Thrust and Boost and on stand-ins for other libraries.
//
// RUN: %check-tool
// RUN: %check-plugin

#include "Inputs/scenario.cuh"
#include <boost/bind/bind.hpp>
#include <boost/function.hpp>
#include <boost/make_shared.hpp>
#include <boost/scoped_ptr.hpp>
#include <boost/thread/tss.hpp>
#include <thread>
#include <thrust/device_vector.h>

KERNELS

static int *allocateOn(int device) {
  cudaSetDevice(device);
  return allocate();
}

namespace c10 {
struct Device { signed char type_, index_; };
namespace cuda {
struct CUDAGuard {
  explicit CUDAGuard(signed char index);
  explicit CUDAGuard(Device device);
  ~CUDAGuard();
  Device original_, current_;
};
} // namespace cuda
} // namespace c10
namespace cv::cuda { void setDevice(int device); }
namespace Kokkos { void initialize(); }
struct QThread {
  void start();
  bool wait();
  virtual void run();
};
extern "C" int ncclGroupStart();
extern "C" int MPI_Comm_rank(int communicator, int *rank);

void torchGuard() {
  int *data = allocateOn(1);
  {
    c10::cuda::CUDAGuard current(c10::Device{1, -1});
    produce<<<1, 1>>>(data, 0);
    c10::cuda::CUDAGuard away(0);
    // CHECK: :[[@LINE+1]]:{{[0-9]+}}: warning: {{.*}}[cuda-cross-context-pointer]
    produce<<<1, 1>>>(data, 1);
  }
  produce<<<1, 1>>>(data, 2);
}

void harmlessCalls() {
  int *data = allocateOn(1), rank;
  cv::cuda::setDevice(0);
  ncclGroupStart();
  MPI_Comm_rank(0, &rank);
  // CHECK: :[[@LINE+1]]:{{[0-9]+}}: warning: {{.*}}[cuda-cross-context-pointer]
  produce<<<1, 1>>>(data, rank);
}

void kokkosSelects() {
  int *data = allocateOn(1);
  cudaSetDevice(0);
  Kokkos::initialize();
  produce<<<1, 1>>>(data, 0);
}

struct Worker : QThread {
  int *data;
  void run() override {
    // CHECK: :[[@LINE+1]]:{{[0-9]+}}: warning: {{.*}}[cuda-cross-context-pointer]
    produce<<<1, 1>>>(data, 0);
  }
};

void qtThread() {
  Worker worker;
  worker.data = allocateOn(1);
  worker.start();
  worker.wait();
}

void thrustVectors() {
  cudaSetDevice(1);
  thrust::device_vector<int> sized(4), resized;
  cudaSetDevice(0);
  resized.resize(sized.size());
  produce<<<1, 1>>>(thrust::raw_pointer_cast(resized.data()), 0);
  // CHECK: :[[@LINE+1]]:{{[0-9]+}}: warning: {{.*}}[cuda-cross-context-pointer]
  produce<<<1, 1>>>(sized.data().get(), 0);
}

template <class T> struct Managed : thrust::device_allocator<T> {};

void thrustWithAllocator() {
  cudaSetDevice(1);
  thrust::device_vector<int, Managed<int>> shared(4);
  cudaSetDevice(0);
  produce<<<1, 1>>>(thrust::raw_pointer_cast(shared.data()), 0);
}

struct Stage {
  int *data;
  void select(int device) { cudaSetDevice(device); }
};

void boostCallables() {
  boost::shared_ptr<Stage> stage = boost::make_shared<Stage>();
  boost::scoped_ptr<int> device(new int(0));
  stage->data = allocateOn(1);
  boost::function<void(int)> select =
      boost::bind(&Stage::select, stage, boost::placeholders::_1);
  select(*device);
  // CHECK: :[[@LINE+1]]:{{[0-9]+}}: warning: {{.*}}[cuda-cross-context-pointer]
  produce<<<1, 1>>>(stage->data, 0);
}

void boostThreadPointer() {
  boost::thread_specific_ptr<Stage> own;
  own.reset(new Stage{allocateOn(1)});
  std::thread([&] {
    if (!own.get())
      own.reset(new Stage{allocate()});
    produce<<<1, 1>>>(own->data, 0);
  }).join();
  cudaSetDevice(0);
  // CHECK: :[[@LINE+1]]:{{[0-9]+}}: warning: {{.*}}[cuda-cross-context-pointer]
  produce<<<1, 1>>>(own->data, 1);
}

// The toolkit's helpers neither lock nor select a device.
namespace toolkitHelpers {
void run() {
  cudaSetDevice(0);
  int *data = allocate(), host;
  cudaSetDevice(1);
  make_cudaPitchedPtr(&host, 0, 0, 0);
  // CHECK: :[[@LINE+1]]:{{[0-9]+}}: warning: {{.*}}[cuda-cross-context-pointer]
  produce<<<1, 1>>>(data, 0);
}
}
