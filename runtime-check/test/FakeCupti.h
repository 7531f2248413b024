//===- FakeCupti.h - An imitation of the driver and CUPTI -------*- C++ -*-===//

#ifndef CUDATIDY_RUNTIME_TEST_FAKECUPTI_H
#define CUDATIDY_RUNTIME_TEST_FAKECUPTI_H

// There is one symbol. These report a blocking copy to it or from it. Like the
// driver, they take a lock of their own.
void fakeUpload(int Value);
void fakeDownload();
/// Reports a cudaGetSymbolSize that fails with cudaErrorInvalidSymbol.
void fakeInvalidSymbol(const void *Symbol);

#endif // CUDATIDY_RUNTIME_TEST_FAKECUPTI_H
