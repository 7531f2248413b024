// On request, each undecided use gets one remark, which fails no run.
// DEFINE: %{tidy} = %clang-tidy --quiet --load=%plugin --checks='-*,cuda-*' --warnings-as-errors='*'
// DEFINE: %{shows} = FileCheck %s --implicit-check-not=remark: --implicit-check-not=warning:

// RUN: %{tidy} --config='{}' %s -- %cuda-plugin-flags | count 0
// RUN: %{tidy} --config='{CheckOptions: {ShowUndecided: true}}' %s -- %cuda-plugin-flags | %{shows}
// RUN: %{tidy} --config='{CheckOptions: {cuda-symbol-race.ShowUndecided: 1}}' %s -- %cuda-plugin-flags | %{shows}

void attach();
__global__ void fill(int *Data) { *Data = 1; }

int main() {
  int *Data;
  cudaMalloc(&Data, 4);
  fill<<<1, 1>>>(Data);
  attach();
  // CHECK: :[[@LINE+2]]:3: remark: undecided (unseen-call): 'attach' has no body in sight{{.*}}; pass the file that defines it
  // CHECK: :[[@LINE-2]]:3: note: the doubt arises here
  fill<<<1, 1>>>(Data);
  fill<<<1, 1>>>(Data); // NOLINT
}
