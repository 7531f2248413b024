//===- FakeCupti.cpp - An imitation of the driver and CUPTI ---------------===//

#include "FakeCupti.h"
#include <cstdlib>
#include <cupti.h>
#include <dlfcn.h>
#include <map>
#include <mutex>
#include <utility>

constexpr CUpti_CallbackDomain Driver = CUPTI_CB_DOMAIN_DRIVER_API;
constexpr CUdeviceptr SymbolAddress = 0x7000'0000'0000;

static CUpti_CallbackFunc Subscriber = nullptr;

CUptiResult cuptiSubscribe(CUpti_SubscriberHandle *,
                           CUpti_CallbackFunc Callback, void *) {
  if (std::getenv("FAKE_PROFILER"))
    return CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED;
  Subscriber = Callback;
  return CUPTI_SUCCESS;
}

CUptiResult cuptiEnableCallback(uint32_t, CUpti_SubscriberHandle,
                                CUpti_CallbackDomain, CUpti_CallbackId) {
  return CUPTI_SUCCESS;
}

#define DRIVER_FUNCTION(Name) {{Driver, CUPTI_DRIVER_TRACE_CBID_##Name}, #Name}

CUptiResult cuptiGetCallbackName(CUpti_CallbackDomain Domain, uint32_t Id,
                                 const char **Name) {
  static const std::map<std::pair<CUpti_CallbackDomain, uint32_t>, const char *>
      Names = {DRIVER_FUNCTION(cuDeviceGetCount),
               DRIVER_FUNCTION(cuModuleGetGlobal_v2),
               DRIVER_FUNCTION(cuMemcpyHtoD_v2),
               DRIVER_FUNCTION(cuMemcpyDtoH_v2),
               {{CUPTI_CB_DOMAIN_RUNTIME_API,
                 CUPTI_RUNTIME_TRACE_CBID_cudaGetSymbolSize_v3020},
                "cudaGetSymbolSize_v3020"}};
  const auto Known = Names.find({Domain, Id});
  if (Known == Names.end())
    return CUPTI_ERROR_INVALID_PARAMETER;
  *Name = Known->second;
  return CUPTI_SUCCESS;
}

template <class Parameters>
static void report(CUpti_CallbackId Id, Parameters Arguments,
                   CUpti_CallbackDomain Domain = Driver, int Status = 0) {
  uint64_t Correlation = 0;
  CUpti_CallbackData Data{};
  Data.functionParams = &Arguments;
  Data.functionReturnValue = &Status;
  Data.context = reinterpret_cast<CUcontext>(&Subscriber);
  Data.correlationData = &Correlation;
  for (const CUpti_ApiCallbackSite Site : {CUPTI_API_ENTER, CUPTI_API_EXIT}) {
    Data.callbackSite = Site;
    if (Subscriber)
      Subscriber(nullptr, Domain, Id, &Data);
  }
}

static std::unique_lock<std::mutex> enter() {
  static std::mutex Internal;
  static bool Started = false;
  std::unique_lock Lock(Internal);
  if (std::exchange(Started, true))
    return Lock;
  if (const char *Path = std::getenv("CUDA_INJECTION64_PATH"))
    reinterpret_cast<int (*)()>(
        dlsym(dlopen(Path, RTLD_NOW), "InitializeInjection"))();
  int Devices = std::getenv("FAKE_NO_GPU") ? 0 : 1;
  report(CUPTI_DRIVER_TRACE_CBID_cuDeviceGetCount,
         cuDeviceGetCount_params{&Devices});
  CUdeviceptr Address = SymbolAddress;
  size_t Size = sizeof(int);
  report(CUPTI_DRIVER_TRACE_CBID_cuModuleGetGlobal_v2,
         cuModuleGetGlobal_v2_params{&Address, &Size, nullptr, "Gain"});
  return Lock;
}

void fakeUpload(int Value) {
  const auto Lock = enter();
  report(CUPTI_DRIVER_TRACE_CBID_cuMemcpyHtoD_v2,
         cuMemcpyHtoD_v2_params{SymbolAddress, &Value, sizeof Value});
}

void fakeDownload() {
  const auto Lock = enter();
  int Value = 0;
  report(CUPTI_DRIVER_TRACE_CBID_cuMemcpyDtoH_v2,
         cuMemcpyDtoH_v2_params{&Value, SymbolAddress, sizeof Value});
}

void fakeInvalidSymbol(const void *Symbol) {
  const auto Lock = enter();
  report(CUPTI_RUNTIME_TRACE_CBID_cudaGetSymbolSize_v3020,
         cudaGetSymbolSize_v3020_params{nullptr, Symbol},
         CUPTI_CB_DOMAIN_RUNTIME_API, cudaErrorInvalidSymbol);
}
