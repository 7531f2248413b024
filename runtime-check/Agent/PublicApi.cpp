//===- PublicApi.cpp - The functions of cuda-tidy/runtime.h ---------------===//

#include "Agent/Process.h"

#pragma GCC visibility push(default)
#include <cuda-tidy/runtime.h>
#pragma GCC visibility pop

using namespace cudatidy::rt;

static void restartFindings(bool Withdraw) {
  Scope S;
  S.settle();
  S.P.Out.restart(Withdraw);
  S.P.Core.allowRepeats();
}

int cuda_tidy_is_checking() {
  return Scope().P.Out.has(Progress::Checking) ? 1 : 0;
}

size_t cuda_tidy_finding_count() {
  Scope S;
  S.settle();
  return S.P.Out.count();
}

const char *cuda_tidy_finding_text(size_t Index) {
  return Scope().P.Out.text(Index);
}

void cuda_tidy_clear_findings() { restartFindings(/*Withdraw=*/true); }
void cuda_tidy_keep_findings() { restartFindings(/*Withdraw=*/false); }

void cuda_tidy_ignore_begin() { ++Scope().T.Ignoring; }

void cuda_tidy_ignore_end() {
  if (const Scope S; S.T.Ignoring != 0)
    --S.T.Ignoring;
}

void cuda_tidy_release(const volatile void *Object) {
  Scope().emit({EventKind::Release, addressOf(Object)});
}

void cuda_tidy_acquire(const volatile void *Object) {
  Scope().emit({EventKind::Acquire, addressOf(Object)});
}

void cuda_tidy_lock_acquired(const volatile void *Lock) {
  Scope().emit({EventKind::Lock, addressOf(Lock)});
}

void cuda_tidy_lock_releasing(const volatile void *Lock) {
  Scope().emit({EventKind::Unlock, addressOf(Lock)});
}
