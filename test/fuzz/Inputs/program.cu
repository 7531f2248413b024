#include <mutex>
#include <thread>

__constant__ float Table[4];
__global__ void use(float *Out) { *Out = Table[threadIdx.x]; }

struct Job {
  float *Data = nullptr;
  virtual void run(cudaStream_t Stream) { use<<<1, 4, 0, Stream>>>(Data); }
  virtual ~Job() { cudaFree(Data); }
};

std::mutex Lock;

int main() {
  Job J;
  cudaSetDevice(1);
  cudaMalloc(&J.Data, 4);
  cudaMemcpy(Table, J.Data, 4, cudaMemcpyDefault);
  auto Work = [&](float Value) {
    cudaStream_t Stream;
    cudaStreamCreateWithFlags(&Stream, cudaStreamNonBlocking);
    for (int I = 0; I < 3; ++I) {
      std::lock_guard<std::mutex> Guard(Lock);
      cudaMemcpyToSymbol(Table, &Value, 4, 8 * I);
      J.run(Stream);
    }
  };
  std::thread Other(Work, 1.0f);
  Work(2.0f);
  Other.join();
  cudaMemcpyFromSymbol(J.Data, "Table", 4);
}
