//===- EmptySubscriber.cpp - What CUPTI costs by itself -------------------===//

#include <cupti.h>

extern "C" int InitializeInjection() {
  CUpti_SubscriberHandle Handle = nullptr;
  cuptiSubscribe(
      &Handle,
      [](void *, CUpti_CallbackDomain, CUpti_CallbackId, const void *) {},
      nullptr);
  cuptiEnableDomain(1, Handle, CUPTI_CB_DOMAIN_RUNTIME_API);
  cuptiEnableDomain(1, Handle, CUPTI_CB_DOMAIN_DRIVER_API);
  return 1;
}
