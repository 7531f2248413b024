//===- FakeCupti.h - An imitation of the driver and CUPTI -------*- C++ -*-===//

#ifndef CUDATIDY_RUNTIME_TEST_FAKECUPTI_H
#define CUDATIDY_RUNTIME_TEST_FAKECUPTI_H

// Python calls these too.
extern "C" {

// There is one symbol. These report a blocking copy to it or from it. Like the
// driver, they take a lock of their own.
void fakeUpload(int Value);
void fakeDownload();
/// Reports a cudaGetSymbolSize that fails with cudaErrorInvalidSymbol.
void fakeInvalidSymbol(const void *Symbol);
void fakeFatalError();

// Runtime calls as they end on a machine with one GPU. The results are those
// that the callback leaves.
int fakeDeviceCount();
/// Its output, or its status negated.
int fakeCanAccessPeer(int From, int To);
int fakeLastError();
/// A call that fails because a struct names device 1.
void fakeRefusedCall();
}

#endif // CUDATIDY_RUNTIME_TEST_FAKECUPTI_H
