//===- FftPlans.h - Keeps cuFFT's plans apart from other loads --*- C++ -*-===//
//
// cuFFT loads a plan's kernels by a private entry of the driver, which locks
// the context first. The Sanitizer API's library then asks for the driver's
// lock on modules. cuModuleLoadData takes the two in the other order, so two
// threads deadlock (CUDA 13.0, driver 580). No callback comes before cuFFT's
// load, so its functions that make and destroy plans are interposed.
//
//===----------------------------------------------------------------------===//

#ifndef CUDATIDY_RUNTIME_ADAPTER_FFTPLANS_H
#define CUDATIDY_RUNTIME_ADAPTER_FFTPLANS_H

namespace cudatidy::rt {

/// These surround each call that may load or unload device code. They nest.
void beginLoad();
void endLoad();

} // namespace cudatidy::rt

#endif // CUDATIDY_RUNTIME_ADAPTER_FFTPLANS_H
