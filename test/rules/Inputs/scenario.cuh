// Each scenario of a test gets a symbol and a kernel of its own, so that it is
// analysed apart from the others.
#define SYMBOL_AND_READER                                                      \
  __constant__ int value;                                                      \
  __global__ void reader(int *out) { *out = value; }

#define KERNELS                                                                \
  __global__ void produce(int *data, int seed) { data[threadIdx.x] = seed; }   \
  __global__ void consume(const int *data, int *out) { *out = data[0]; }

inline cudaStream_t newStream(unsigned flags = cudaStreamNonBlocking) {
  cudaStream_t stream;
  cudaStreamCreateWithFlags(&stream, flags);
  return stream;
}

inline int *allocate() {
  int *data;
  cudaMalloc(&data, 1024);
  return data;
}
