//===- Scaling.cpp - How the link-and-analyse step grows ------------------===//
//
// Generates one program of 200 files and one of 2,000, lowers them, and
// measures analyse() alone. Each file has a symbol, a kernel and two threads,
// calls two later files, and shares a helper with all others. Every tenth has a
// race.
//
//===----------------------------------------------------------------------===//

#include "Analysis/Analysis.h"
#include "Lower/Lower.h"
#include "clang/Frontend/ASTUnit.h"
#include "clang/Tooling/Tooling.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Process.h"
#include <atomic>
#include <cmath>
#include <ctime>
#include <thread>

using namespace cudatidy;
using namespace llvm;

namespace {

/// Real headers would make the parse, which is not measured, take far longer.
constexpr const char *Prelude = R"(
struct dim3 { dim3(unsigned) {} };
extern "C" {
int cudaConfigureCall(dim3, dim3, unsigned long = 0, void * = nullptr);
int cudaMalloc(void *, unsigned long);
int cudaFree(void *);
int cudaMemcpyToSymbol(const void *, const void *, unsigned long);
int pthread_create(long *, void *, void *(*)(void *), void *);
int pthread_join(long, void **);
int pthread_mutex_lock(void *);
int pthread_mutex_unlock(void *);
}
int *allocate(int count);
)";

constexpr const char *Stage = R"(
void stage{1}(int), stage{2}(int);
static __attribute__((constant)) int value;
static long mutex;
static __attribute__((global)) void kernel(int *out) {{ *out = value; }
static void *work(void *argument) {{
  int *out = allocate(1);
  for (int step = 0; step < 3; ++step) {{
    int mine = *(int *)argument + step;
    if ({3}) pthread_mutex_lock(&mutex);
    cudaMemcpyToSymbol(&value, &mine, sizeof mine);
    kernel<<<1, 1>>>(out);
    if ({3}) pthread_mutex_unlock(&mutex);
  }
  cudaFree(out);
  return nullptr;
}
void stage{0}(int seed) {{
  long threads[2];
  int seeds[2] = {{seed, seed + 100};
  for (int i = 0; i < 2; ++i) pthread_create(threads + i, nullptr, work, seeds + i);
  for (int i = 0; i < 2; ++i) pthread_join(threads[i], nullptr);
  if ({4}) stage{1}(seed + 1);
  if ({5}) stage{2}(seed + 2);
}
)";

constexpr const char *Main = R"(
void stage1(int);
int *allocate(int count) { int *data; cudaMalloc(&data, count * 4); return data; }
int main(int count, char **) { stage1(count); }
)";

std::vector<facts::Unit> generate(int Files) {
  std::vector<facts::Unit> Units;
  for (int N = 0; N < Files; ++N) {
    std::string Code = N == 0
                           ? Main
                           : formatv(Stage, N, 2 * N, (2 * N) + 1, N % 10 != 5,
                                     2 * N < Files, (2 * N) + 1 < Files)
                                 .str();
    std::unique_ptr<clang::ASTUnit> AST =
        clang::tooling::buildASTFromCodeWithArgs(
            Prelude + Code,
            {"--cuda-host-only", "-nocudainc", "-nocudalib",
             "--cuda-path=/nowhere", "-w"},
            formatv("/project/file{0}.cu", N).str());
    if (!AST || AST->getDiagnostics().hasErrorOccurred())
      report_fatal_error("the generated project does not parse");
    Units.push_back(lower(AST->getASTContext(), AST->getPreprocessor()));
  }
  return Units;
}

struct Cost {
  double Seconds = HUGE_VAL;
  double MiB = 0;
};

Cost measure(int Files) {
  std::vector<facts::Unit> Units = generate(Files);
  Cost Result;
  for (int Run = 0; Run < 5; ++Run) {
    std::clock_t Start = std::clock();
    analyse(Units, {});
    Result.Seconds =
        std::min(Result.Seconds, double(std::clock() - Start) / CLOCKS_PER_SEC);
  }

  size_t Before = sys::Process::GetMallocUsage();
  size_t Peak = Before;
  std::atomic<bool> Done = false;
  std::thread Sampler([&] {
    for (; !Done; std::this_thread::sleep_for(std::chrono::microseconds(200)))
      Peak = std::max(Peak, sys::Process::GetMallocUsage());
  });
  size_t Findings = analyse(Units, {}).Findings.size();
  Done = true;
  Sampler.join();
  Result.MiB = double(Peak - Before) / (1 << 20);

  outs() << formatv("{0,5} files: {1:f3} s, {2:f1} MiB, {3} of {4} races\n",
                    Files, Result.Seconds, Result.MiB, Findings, Files / 10);
  return Result;
}

} // namespace

int main() {
  Cost Small = measure(200);
  Cost Large = measure(2000);
  outs() << formatv("growth: time {0:f1}x, memory {1:f1}x\n",
                    Large.Seconds / Small.Seconds, Large.MiB / Small.MiB);
}
