//===- FakeDriver.h - An imitation of a driver with patches -----*- C++ -*-===//
//
// It is both libcuda.so.1 and the Compute Sanitizer API. It has one context and
// one module, and aborts if the module's patches change while that is unsafe.
//
//===----------------------------------------------------------------------===//

#ifndef CUDATIDY_RUNTIME_TEST_FAKEDRIVER_H
#define CUDATIDY_RUNTIME_TEST_FAKEDRIVER_H

#include <cstdint>
#include <vector>

namespace fake {

/// A launch of a kernel (int *Out, int) of Inputs/Kernels.cu. Whatever its code
/// and arguments say, it stores to Count ints from First on.
struct Launch {
  uint64_t Out = 0;
  uint64_t First = Out;
  uint64_t Count = 1;
  int Argument = 0;
  unsigned Blocks = 1;
  const char *Kernel = "loops";
};

/// Starts the tool and loads the module.
void start();
/// Unloads the module and loads it again, with the same handles.
void reloadModule();
/// cuModuleLoadData, which takes the driver's lock on modules and then the
/// context's.
void loadData();
uint64_t allocate(uint64_t Bytes);
/// A non-blocking stream.
uint64_t createStream();
void launch(uint64_t Stream, Launch Work);
/// Instantiates and launches a graph of independent nodes. As the driver may,
/// it runs a clone whose nodes have other handles and another order. A node
/// with no Kernel is a conditional one.
void launchClonedGraph(uint64_t Stream, const std::vector<Launch> &Nodes);
/// Sets the parameters of the first node in that graph.
void changeNode();
/// An asynchronous memset of one int.
void clear(uint64_t Stream, uint64_t Address);
/// It fails with an illegal address once a kernel has stored to the host.
void synchronize();

/// Page-locks Count ints.
void registerHost(int *Address, uint64_t Count = 1);
void unregisterHost(int *Address);
/// An asynchronous copy of Count ints, which fails unless To is the device's.
void upload(uint64_t Stream, uint64_t To, const int *From, uint64_t Count = 1);
/// The same for one int, as a 2D copy.
void uploadRow(uint64_t Stream, uint64_t To, const int *From);
/// An asynchronous copy of one int to the host.
void download(uint64_t Stream, int *To, uint64_t From);
/// Captures an upload, as the one node of the graph that replay() launches.
void captureUpload(uint64_t Stream, uint64_t To, const int *From);
void replay(uint64_t Stream);
/// Ends the context.
void reset();
/// As CUDA does on a freed stream, before any callback.
uint64_t crashOn(uint64_t Stream);

/// While this is on, the device's work never ends.
void keepBusy(bool On);
bool isPatched();
unsigned patchChanges();
/// How often the tool has asked for a kernel's module.
unsigned kernelQueries();

} // namespace fake

/// A function of the runtime. It fails once that has shut down, in an exit
/// handler that start() registers.
extern "C" int cudaFakeWork();

/// It takes the locks of loadData() in the other order, and stores Size.
extern "C" int cufftPlan1d(int *Plan, int Size, int Type, int Batch);

#endif // CUDATIDY_RUNTIME_TEST_FAKEDRIVER_H
